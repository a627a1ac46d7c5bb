// Flows, jumps and calls by the game, which no record of the C# runtime has.
LIST dial = (static), news, waltz
VAR volume = 1
VAR price = 2.5
-> kitchen

=== kitchen ===
The kettle is on. #steam
~ temp cups = 2
<- cat
* [Pour] You pour {cups} cups.
  -> tune(volume) ->
  It costs {price}, at volume {volume}.
  -> kitchen
+ Wait[.] a little.
  {&It hums.|It sings.} -> kitchen

=== cat ===
* [Feed the cat #pet] It eats, after {TURNS_SINCE(-> kitchen)} turns. -> kitchen

=== tune(ref loudness) ===
+ [Louder]
  ~ loudness++
+ [Next station]
  ~ dial++
- The radio plays {dial}.
->->

=== radio(hour) ===
It is {hour} o'clock.
The {dial} goes on.
+ [Listen] You have listened {radio} times. -> radio(hour + 1)
+ [Switch off] -> DONE

=== function turn_up(by) ===
~ volume += by
Click.
~ return volume

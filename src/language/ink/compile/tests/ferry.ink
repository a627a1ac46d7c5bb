// Uses every construct once. ferry.json is what `inklecate -c` 1.2.1 makes of it.
# title: The Ferry
CONST FARE = 3
CONST BOAT = "Heron"
VAR coins = 5
VAR weight = -0.00001
VAR onward = -> far_bank
LIST cargo = (rope), lamp = 5, (goat = 7)
LIST weather = fog, sun
EXTERNAL ring(times)
EXTERNAL tide()

The {BOAT} waits. /* in the reeds */ <>
-> jetty

=== jetty ===
= haggle
- (again) {&Well now|Still here|} {~gulls|terns} cry {!once} {stopping:a|b}. #sound #volume: {coins}
* (pay) {coins >= FARE} {not again > 3} "Here[."]," you say. #mood: calm
    ~ spend(coins, FARE)
    * * [Sit] -> crossing(1, -> far_bank)
    * * Stand
        * * * Wobble
    - - (settled) You settle.
+ [Ring #loud] {ring(2)} {tide()} -> again
* -> far_bank
- -> weigh -> weigh ->
<- gossip
- - Deeper.
-> DONE

= gossip
{ coins:
- 0: Broke.
- 1: Nearly.
- else: Flush.
}
{
- cargo ? (rope, cargo.goat) and cargo !? lamp: Laden.
- cargo ^ () == weather(): Light.
}
{ TURNS_SINCE(-> pay) > 0:
    * Ask again -> haggle.settled
- else:
    {shuffle once:
    - Hush.
    -
    }
}
-> DONE

=== weigh
~ temp load = "{LIST_COUNT(cargo)} of {weather(1)}"
~ weight += 10 - 2 - 3 * 4 / 2 mod 3
~ coins--
{load == "": ->-> far_bank|Fine \{really\}.}
->->

=== crossing(speed, -> bank)
{RANDOM(1, speed)} {-speed} {crossing}
-> bank

=== far_bank
{onward == -> far_bank: Ashore.} -> END

=== function spend(ref purse, amount)
~ purse = MAX(purse - amount, 0)
~ return

=== function ring(times)
~ return times > 1 || false

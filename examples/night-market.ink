// A healthy story with too many states to play them all: a hub, an inventory, a purse and dice.
LIST wares = tea, map, lantern, rope, bell, mask, compass, kite
VAR bag = ()
VAR coins = 3

Paper lamps sway over the night market. The last ferry leaves when you are ready.
-> market

=== market ===
You have {coins} coin{coins != 1:s}{bag: and carry: {bag}}.
<- stalls(LIST_ALL(wares))
+ [Throw dice with the porters] -> dice ->
+ [Ask for news] -> news ->
+ [Go down to the ferry] -> ferry
- -> market

= stalls(left)
{not left: -> DONE}
~ temp ware = LIST_MIN(left)
<- stall(ware)
-> stalls(left - ware)

= stall(ware)
+ {bag !? ware && coins >= 2} [Buy the {ware}]
    ~ coins -= 2
    ~ bag += ware
    {~The seller bows.|The seller bites your coin.|It is wrapped in yesterday's paper.}
    -> market

=== dice ===
~ temp roll = RANDOM(1, 6)
{
- roll == 6:
    The porters groan.
    ~ coins += 3
- roll >= 3:
    You win a coin.
    ~ coins++
- coins > 0:
    You lose a coin.
    ~ coins--
- else:
    With nothing to lose, you sweep the table for them.
}
->->

=== news ===
* [The river] "High, and rising," says the tea seller.
* (pilot) [The pilot] "Ill in bed. Nobody else knows the channel."
* {pilot} [The channel] "With a map and a compass, anyone could find it."
+ [Nothing more] You move on.
- ->->

=== ferry ===
{
- news.pilot && bag ? (map, compass, lantern):
    You offer to steer, and bring the ferry over by lantern light.
- coins >= 20:
    You hire a boat of your own, and doze all the way across.
- else:
    The ferry stays tied up. You sleep on the quay.
}
-> END

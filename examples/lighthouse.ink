// A small story with two planted problems: one path divides by zero, and nothing leads to the boathouse.
VAR oil = 4

The storm has put the light out, and there is a ship beyond the reef.
-> store_room

=== store_room ===
One can of oil is left on the shelf.
* [Light the lamp]
    You pour a little into the hand lamp, and the stairs jump out of the dark.
    ~ oil = oil - 1
* [Save the oil]
    You feel your way in the dark, and kick the can down the cellar steps.
    ~ oil = 0
- -> stairs

=== stairs ===
The tower groans in the wind.
* [Climb] -> lantern_room
* [Ring the fog bell] -> bell

=== lantern_room ===
The ship needs twelve hours of light.
Each pint must last {12 / oil} of them.
The beam sweeps the bay.
-> END

=== bell ===
You ring until your arms give out.
At dawn the ship lies at anchor, a stone's throw from the rocks.
-> END

=== boathouse ===
The rowing boat knocks against its chain.
-> END

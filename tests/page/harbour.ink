VAR coins = 2
VAR has_key = false
Fog lies on the harbour.
-> quay

=== quay ===
{has_key: -> cellar}
* [Throw dice]
    ~ coins = RANDOM(0, 5)
    The porter counts out {coins}.
    -> inn
* [Go to the inn] -> inn
* [Swim] -> sea

=== inn ===
= door
The inn is warm.
-> table
= table
* [Share the bill]
    Each pays {12 / coins}.
    -> END
* {coins == 5} [Take a room]
    You sleep well.
    -> END

=== sea ===
The water is cold.
-> END

=== cellar ===
Nobody comes down here.
-> END

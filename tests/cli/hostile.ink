VAR zero = 0
</script><img src=x onerror=alert(1)> # =tag
\=1+1
::error::boom
* [</script><img src=x onerror=alert(1)> 100% \| \[31m @someone]
  ~ zero = 1 / zero
* [Leave]
- ::error::end [2J <img src=x onerror=alert(1)>
-> END
== attic
Nobody comes.
-> END

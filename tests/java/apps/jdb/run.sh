# jdb starts a program, stops in it, steps, evaluates and changes a variable.
#: jdks 17
#: timeout 120
#: modes tiered
#: on-request
#: untimed
#: home
name=$($VM -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.vm.name = //p')
: > output
# say COMMAND TEXT: types the command, and waits for the text.
say() {
  echo "$1"
  until grep -qF "$2" output; do sleep 0.05; done
}
{
  say 'stop in Basket.cost' 'Deferring'
  say run 'line=3 '
  say next 'line=4 '
  say locals 'price = 6'
  say where 'Basket.main'
  say 'print item.toUpperCase()' 'APPLES'
  say 'print java.lang.System.getProperty("java.vm.name")' '") = '
  say 'set count = 10' '= 10 = 10'
  say 'print price * count' 'count = 60'
  say cont 'exited'
} | jdb -classpath "$BUILT" Basket > output
grep -oE 'Basket\.[a-z]+ \(Basket.java:[0-9]+\)|[a-z]+ = ("[a-z]+"|[0-9]+)$|"APPLES"|The application exited' output
grep -cF "= \"$name\"" output

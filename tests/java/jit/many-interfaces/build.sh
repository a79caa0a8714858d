# Each interface has a method of its own, and each class implements all but one of them.
count=300
{
  for ((i = 0; i < count; i++)); do echo "interface Face$i { default int value$i() { return $i; } }"; done
  for class in 0 1 2 3; do
    faces=
    for ((i = 0; i < count; i++)); do ((i == 7 * class)) || faces+="${faces:+, }Face$i"; done
    echo "class Wide$class implements $faces { public int value$((class + 100))() { return -$class; } }"
  done
  echo 'class Faces { static int ask(Object it, int face) { switch (face) {'
  for ((i = 0; i < count; i++)); do echo "case $i: return it instanceof Face$i ? ((Face$i) it).value$i() : 1000;"; done
  echo 'default: return 0; } } }'
} > Faces.java
"$JAVA_HOME/bin/javac" -d . Faces.java "$CASE/ManyInterfaces.java"

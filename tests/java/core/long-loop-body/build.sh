{
  echo 'public class Body { static int one() { return 1; } public static void main(String[] args) { int[] a = {1}; Object[] o = {a}; int sum = 0;'
  echo 'for (int i = 0; i < 1000; i++) {'
  for _ in $(seq 1000); do echo 'sum += a[0]; a[0] = sum >> 9; o[0] = o[0];'; done
  echo '} System.out.println(sum + one()); } }'
} > Body.java
"$JAVA_HOME/bin/javac" Body.java

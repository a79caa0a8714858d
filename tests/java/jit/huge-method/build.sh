{
  echo 'public class Huge { static int step(int[] a, int x) {'
  for i in $(seq 1900); do echo "if ((x & $((i % 61 + 1))) == 0) x += a[$((i % 8))] * $((i % 100)); else x ^= x >>> $((i % 13 + 1)); x++;"; done
  echo 'return x; } public static void main(String[] args) { int[] a = {1, 2, 3, 4, 5, 6, 7, 8}; int x = 1;'
  echo 'for (int i = 0; i < 3000; i++) x = step(a, x + i); System.out.println(x); } }'
} > Huge.java
"$JAVA_HOME/bin/javac" Huge.java

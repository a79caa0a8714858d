# JShell runs snippets in a child VM over JDWP, and redefines a method that is hot.
#: jdks 17
#: timeout 120
#: modes tiered
#: on-request
#: untimed
#: home
name=$($VM -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.vm.name = //p')
jshell "-J-Djava.util.prefs.userRoot=$PWD" - << END
System.out.println(System.getProperty("java.vm.name").equals("$name"))
int rate(int item) { return 1; }
long total() { long sum = 0; for (int i = 0; i < 3_000_000; i++) sum += rate(i); return sum; }
System.out.println(total())
int rate(int item) { return 6 / (item >= 0 ? 2 : 0); }
System.out.println(total())
try { rate(-1); } catch (ArithmeticException e) { System.out.println(e.getStackTrace()[0].getMethodName()); }
END

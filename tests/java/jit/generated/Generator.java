import java.io.IOException;
import java.nio.file.*;
import java.util.*;

/** Writes programs of arithmetic, arrays and loops to Seeds.java. Arguments: the first seed, and how many. */
public class Generator {
    static final String[] INTS = {"0", "1", "-1", "2", "3", "7", "8", "31", "32", "33", "255", "65535", "1000003", "Integer.MAX_VALUE", "Integer.MIN_VALUE"};
    static final String[] LONGS = {"0L", "1L", "-1L", "63L", "1L << 32", "0x9e3779b97f4a7c15L", "Long.MAX_VALUE", "Long.MIN_VALUE"};
    static final String[] DOUBLES = {"0.0", "-0.0", "0.1", "1.0", "-2.5", "1e308", "Double.NaN", "Double.MIN_VALUE", "Double.NEGATIVE_INFINITY"};

    final Random random;
    final List<String> counters = new ArrayList<>();
    /** A method only calls those with lower numbers. */
    int method, names;

    Generator(long seed) { random = new Random(seed * 0x9e3779b97f4a7c15L); }

    String any(String... choices) { return choices[random.nextInt(choices.length)]; }

    /** Fills each hole of one template. A hole is # and a letter. */
    String fill(int depth, String... templates) {
        String template = any(templates);
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < template.length(); at++) {
            char next = template.charAt(at);
            text.append(next == '#' ? hole(template.charAt(++at), depth) : String.valueOf(next));
        }
        return text.toString();
    }

    String counter() { return counters.isEmpty() ? "(n & 15)" : counters.get(counters.size() - 1 - (random.nextInt(4) == 0 ? random.nextInt(counters.size()) : 0)); }

    String hole(char kind, int depth) {
        boolean leaf = depth <= 0 || random.nextInt(5) == 0;
        switch (kind) {
            case 'v': return any("x", "y", "z");
            case 'w': return any("l", "m");
            case 'e': return any("d", "e");
            case 'a': return any("a", "b");
            case 'p': return any("p", "q");
            case 'k': return any(INTS);
            case 'o': return any("+", "+", "-", "*", "&", "|", "^");
            case 'h': return any("<<", ">>", ">>>");
            case 'r': return any("<", "<=", ">", ">=", "==", "!=");
            case 'j': return counter();
            case 'x': return fill(0, "#j", "#j", "#j", "#j + 1", "#j - 1", "#j + (n & 3)", "20 - #j", "#j * 2", "#v & 15", "(#v >>> 1) % 19", "n >> 6");
            case 'i':
                if (leaf) return fill(0, "#v", "#v", "#k", "#j", "n", "#p.i", "#a[#x]", "bytes[#x]", "chars[#x]", "shared", "#a.length", "#p.small");
                return fill(depth - 1, "(#i #o #i)", "(#i #o #i)", "(#i #h #i)", "(#i / #i)", "(#i % (#k | 1))", "(#i / (#k | 2))", "(int) #l", "(int) #d",
                    "(byte) #i", "(char) #i", "(#c ? #i : #i)", "Math.min(#i, #i)", "Math.max(#i, #i)", "Math.abs(#i)", "Integer.bitCount(#i)", "-(#i)",
                    "Long.compare(#l, #l)", "shape.area(#i)", "Integer.valueOf(#i).hashCode()", "new Box(#i).plus(#p).i", "grid[#j & 3][#x]",
                    "TEXT.charAt(#x)", method > 0 ? "m" + random.nextInt(method) + "(n, #i, #a, #a, #p)" : "#v");
            case 'l':
                if (leaf) return random.nextInt(4) == 0 ? "(" + any(LONGS) + ")" : fill(0, "#w", "#w", "#p.l", "longs[#x]");
                return fill(depth - 1, "(#l #o #l)", "(#l #h #i)", "(long) #i", "(long) #d", "(#l % (#l | 1))", "Long.rotateLeft(#l, #i)", "(#c ? #l : #l)");
            case 'd':
                if (leaf) return random.nextInt(4) == 0 ? "(" + any(DOUBLES) + ")" : fill(0, "#e", "#e", "#p.d", "doubles[#x]");
                return fill(depth - 1, "(#d + #d)", "(#d - #d)", "(#d * #d)", "(#d / #d)", "(double) #i", "(double) (float) #d", "-(#d)", "Math.min(#d, #d)",
                    "Math.max(#d, #d)", "Math.sqrt(#d)", "Math.abs(#d)", "(#c ? #d : #d)");
            case 'c':
                return fill(depth - 1, "#i #r #i", "#i #r #i", "#l #r #l", "#d #r #d", "!(#d #r #d)", "(n & 1) == 0", "n > 1300", "n % 401 == 400", "p == q", "a == b", "shape instanceof Square");
            case 's': return statement(depth - 1) + (random.nextInt(3) == 0 ? "" : statement(depth - 1));
            default: throw new IllegalArgumentException("#" + kind);
        }
    }

    String loop(int depth) {
        String name = "i" + names++;
        String head = fill(0, "int @ = 0; @ < #a.length; @++", "int @ = 0; @ < 17; @++", "int @ = 1; @ < (n & 15); @++", "int @ = 1; @ <= 18; @ += 2", "int @ = 17; @ > 0; @--",
            "int @ = n & 7; @ < 19; @ += 1 + (n & 3)", "int @ = 1; @ < 16 + (n >> 8); @++", "int @ = Integer.MAX_VALUE - 5; @ > 0; @++", "int @ = Integer.MAX_VALUE - 9; @ < Integer.MAX_VALUE; @++");
        counters.add(name);
        String body = random.nextInt(3) > 0 ? fill(depth, "#s", "#s if (#c) break;", "if (#c) continue; #s")
            : fill(0, "#a[#x] = #a[#x] #o #v;", "#a[@] = #a[@] #o #a[@] #o #k;", "#v += #a[#x] * #a[@];", "#v ^= #a[@] #h #k;", "#v = Math.max(#v, #a[@]);", "#a[@] = #v;", "bytes[#x] = (byte) #v;",
                "doubles[#x] += doubles[#x] * #e;", "#e += doubles[@];", "longs[@] #o= longs[#x] + #w;", "#w += longs[@];", "grid[n & 3][@] += #v * grid[x & 3][@];");
        counters.remove(name);
        return ("for (" + head + ") { " + body + " }").replace("@", name);
    }

    String statement(int depth) {
        if (depth > 0 && counters.size() < 2 && random.nextInt(3) == 0) return loop(depth) + "\n";
        if (depth > 0 && random.nextInt(3) == 0) {
            String caught = "t" + names++;
            return fill(depth, "if (#c) { #s }", "if (#c) { #s } else { #s }", "synchronized (#p) { #s }", "synchronized (new Box(1)) { #s }", "try { #s } finally { #v++; }",
                "try { #s } catch (RuntimeException " + caught + ") { #v += " + caught + ".getClass().getName().length(); }", "switch (#v & 7) { case 0: #s case 1: #s break; case 5: #s }") + "\n";
        }
        return fill(2, "#v = #i;", "#v #o= #i;", "#w #o= #l;", "#e = #d;", "#a[#x] = #i;", "bytes[#x] = (byte) #i;", "doubles[#x] = #d;", "longs[#x] = #l;", "#p.i = #i;", "#p.l += #l;", "#p.d = #d;",
            "#p.small = (short) #i;", "#p = new Box(#i);", "#p = #c ? new Box(#i) : #p;", "if (n % 401 == 400) kept = #p;", "if (n == 1400) #p = #p.next;", "#p.next = #p;", "#a = #a;", "shared #o= #i;",
            "System.arraycopy(#a, #x, #a, #x, 3);", "{ int[] pair = {#i, #i}; pair[0] += #i; #v = pair[0] ^ pair[#v & 1]; }", "#v += Thread.holdsLock(#p) ? 1 : 0;",
            "if (n % 211 == 210 && #c) throw new IllegalStateException();") + "\n";
    }

    String program(String name) {
        StringBuilder text = new StringBuilder("class " + name + " extends State {\n");
        text.append("static class Shape { int area(int n) { return n + 1; } } static class Square extends Shape { int area(int n) { return n * n; } }\n");
        text.append("static class Late extends Shape { int area(int n) { return -n; } static Object make() { return new Late(); } } Shape shape = new Shape();\n");
        text.append("void change(int n) { if (n == " + any("3", "1250", "1500") + ") shape = new Square(); if (n == 1450) shape = (Shape) Late.make(); }\n");
        for (method = 0; method < 2; method++) {
            text.append("int m" + method + "(int n, int x, int[] a, int[] b, Box p) { int y = n * 7, z = 3; long l = x, m = n; double d = n / 3.0, e = -x; Box q = new Box(n);\n");
            for (int count = 1 + method * 2 + random.nextInt(2); count > 0; count--) {
                String statement = statement(1 + method * (1 + random.nextInt(2)));
                text.append(random.nextInt(3) == 0 ? statement : "try { " + statement + "} catch (IndexOutOfBoundsException | ArithmeticException failure) { z++; }\n");
            }
            text.append("return x + 31 * y + 961 * z + Long.hashCode(l * 3 + m) + Double.hashCode(d) + Double.hashCode(e) + q.i; }\n");
        }
        return text + "}\n";
    }

    static final String SUPPORT = String.join("\n",
        "import java.util.*;",
        "class Box { int i; long l; double d; short small; Box next; Box(int i) { this.i = i; } Box plus(Box other) { return new Box(i + other.i); } }",
        "abstract class State {",
        "  static final String TEXT = \"the quick brown fox jumps over\";",
        "  byte[] bytes = new byte[40]; char[] chars = TEXT.toCharArray(); long[] longs = new long[40]; double[] doubles = new double[40];",
        "  int[][] grid = new int[4][21]; int shared; Box kept = new Box(0);",
        "  abstract void change(int n); abstract int m1(int n, int x, int[] a, int[] b, Box p);",
        "  long run() {",
        "    long hash = 0; int[] a = new int[21], b = new int[38]; Box p = new Box(5);",
        "    for (int n = 0; n < 1700; n++) {",
        "      change(n); a[n % 21] += n; b[n % 38] ^= n * 40503; doubles[n % 40] = n / 7.0; longs[n % 40] += n;",
        "      try { hash = hash * 31 + m1(n, (int) hash, a, n % 5 == 0 ? a : b, p); } catch (RuntimeException e) { hash += e.getClass().getName().length(); }",
        "      hash += p.i + p.l + Double.hashCode(p.d) + kept.i + kept.l + shared;",
        "      if (n % 32 == 0) hash += Arrays.deepHashCode(new Object[] {a, b, bytes, longs, doubles, grid});",
        "    }",
        "    return hash;",
        "  }",
        "}",
        "class Generated { public static void main(String[] args) throws ReflectiveOperationException {",
        "  for (int first = Integer.parseInt(args[0]), seed = first; seed < first + Integer.parseInt(args[1]); seed++) {",
        "    State program = (State) Class.forName(\"Seed\" + seed).getDeclaredConstructor().newInstance();",
        "    System.out.println(\"seed \" + seed + \" \" + program.run());",
        "  }",
        "} }\n");

    public static void main(String[] args) throws IOException {
        StringBuilder programs = new StringBuilder(SUPPORT);
        for (int first = Integer.parseInt(args[0]), seed = first; seed < first + Integer.parseInt(args[1]); seed++) {
            programs.append(new Generator(seed).program("Seed" + seed));
        }
        Files.write(Paths.get("Seeds.java"), programs.toString().getBytes());
    }
}

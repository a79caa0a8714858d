// A recursive method that tells maps, lists, strings and the rest apart: what one call learns of a type must not reach another.
//: options -Xbatch
//: compiled TypeTestChains.print
//: stress 5000
import java.util.*;

public class TypeTestChains {
    static void print(Object value, StringBuilder out) {
        if (value instanceof Map) {
            out.append('(');
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                print(entry.getKey(), out);
                print(entry.getValue(), out.append('='));
            }
            out.append(')');
        } else if (value instanceof List) {
            out.append('<');
            for (Object element : (List<?>) value) print(element, out.append(' '));
            out.append('>');
        } else if (value instanceof String) {
            out.append('\'').append((String) value).append('\'');
        } else {
            out.append(value);
        }
    }

    static Object folder(int depth, int seed) {
        Map<String, Object> folder = new LinkedHashMap<>();
        folder.put("name", "folder " + seed);
        folder.put("size", seed * 7L);
        folder.put("hidden", seed % 3 == 0 ? null : seed % 2 == 0);
        List<Object> children = new ArrayList<>();
        for (int i = 0; i < depth; i++) children.add(folder(depth - 1, seed + i));
        folder.put("children", children);
        return folder;
    }

    public static void main(String[] args) {
        long checksum = 0;
        for (int round = 0; round < 600; round++) {
            StringBuilder out = new StringBuilder();
            print(folder(4, round), out);
            checksum = checksum * 31 + out.toString().hashCode();
        }
        System.out.println("checksum " + checksum);
    }
}

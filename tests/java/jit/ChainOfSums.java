// Compiling a loop takes time in proportion to its body, also where each sum has two others as its operands.
//: options -Xbatch
//: compiled ChainOfSums.mix
public class ChainOfSums {
    static int mix(int[] numbers) {
        int a = 1, b = 2;
        for (int i = 0; i < numbers.length; i++) {
            a += numbers[i];
            a += b; b += a; a += b; b += a; a += b; b += a; a += b; b += a; a += b; b += a; a += b; b += a;
            a += b; b += a; a += b; b += a; a += b; b += a; a += b; b += a; a += b; b += a; a += b; b += a;
            a += b; b += a; a += b; b += a; a += b; b += a; a += b; b += a; a += b; b += a; a += b; b += a;
            a += b; b += a; a += b; b += a; a += b; b += a; a += b; b += a; a += b; b += a; a += b; b += a;
            a += b; b += a; a += b; b += a; a += b; b += a; a += b; b += a; a += b; b += a; a += b; b += a;
        }
        return a ^ b;
    }

    public static void main(String[] args) {
        int[] numbers = new int[50];
        long total = 0;
        for (int i = 0; i < 2000; i++) {
            numbers[i % 50] = i;
            total += mix(numbers);
        }
        System.out.println(total);
    }
}

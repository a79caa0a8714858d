import static net.bytebuddy.matcher.ElementMatchers.*;

import java.lang.instrument.Instrumentation;
import net.bytebuddy.agent.builder.AgentBuilder;
import net.bytebuddy.asm.Advice;

public class Advised {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) { instrumentation = given; }

    static class Counter { int size() { return 1; } }
    static class Doubling { @Advice.OnMethodExit static void exit(@Advice.Return(readOnly = false) int size) { size *= 2; } }

    static long total() {
        long sum = 0;
        for (int i = 0; i < 300_000; i++) sum += new Counter().size() + new java.util.BitSet(64).size();
        return sum;
    }

    public static void main(String[] args) {
        System.out.println(total());
        adviseForAWhile();
        System.out.println(total());
    }

    static void adviseForAWhile() {
        net.bytebuddy.agent.builder.ResettableClassFileTransformer transformer = new AgentBuilder.Default().disableClassFormatChanges().ignore(none())
            .with(AgentBuilder.RedefinitionStrategy.RETRANSFORMATION).type(is(Counter.class).or(is(java.util.BitSet.class)))
            .transform(new AgentBuilder.Transformer.ForAdvice().include(Advised.class.getClassLoader()).advice(named("size"), Doubling.class.getName()))
            .installOn(instrumentation);
        System.out.println(total());
        transformer.reset(instrumentation, AgentBuilder.RedefinitionStrategy.RETRANSFORMATION);
    }
}

import java.lang.annotation.*;
import java.util.concurrent.TimeUnit;

@Retention(RetentionPolicy.RUNTIME)
public @interface Note {
    String value();
    long number() default 0;
    Class<?>[] kinds() default {};
    Use inner() default @Use("none");
    TimeUnit unit() default TimeUnit.SECONDS;
}

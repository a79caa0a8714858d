package jdk.internal.vm;

import java.util.Properties;

/** Replaces the library's class. One native has gained a parameter, and the other is no longer static. */
public class VMSupport {
    public static native String getVMTemporaryDirectory(int attempt);

    public native Properties initAgentProperties(Properties properties);
}

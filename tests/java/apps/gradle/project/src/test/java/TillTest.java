import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class TillTest {
    @Test
    public void theWorkerRunsOnTheSameVm() {
        assertEquals(System.getProperty("expected.vm"), System.getProperty("java.vm.name"));
    }

    @Test
    public void prices() {
        assertEquals(6, Till.price(13));
    }
}

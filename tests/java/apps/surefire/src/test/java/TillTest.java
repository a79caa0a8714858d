import static org.junit.Assert.assertEquals;
import static org.mockito.Mockito.*;

import org.junit.Test;

public class TillTest {
    @Test
    public void theForkRunsOnTheSameVm() {
        assertEquals(System.getProperty("expected.vm"), System.getProperty("java.vm.name"));
    }

    @Test
    public void aHotFinalClassIsMocked() {
        assertEquals(21_000_000, Till.total(new Till(), 7_000_000));
        Till till = mock(Till.class);
        when(till.price(anyInt())).thenReturn(5);
        assertEquals(50, Till.total(till, 10));
        verify(till, times(10)).price(anyInt());
        assertEquals(21_000_000, Till.total(new Till(), 7_000_000));
    }
}

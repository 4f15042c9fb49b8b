/**
 * Plays a script of allocations, so that a log shows when HotSpot promotes.
 *
 * <p>kN keeps an array of N MiB, and gN drops one at once. Each runs COUNT times with xCOUNT.
 */
public final class Tenuring {
    private static final byte[][] kept = new byte[256][];
    private static volatile byte[] dropped;

    public static void main(String[] script) {
        int count = 0;
        for (String step : script) {
            int times = step.indexOf('x');
            int bytes = Integer.parseInt(step.substring(1, times < 0 ? step.length() : times)) << 20;
            for (int i = times < 0 ? 1 : Integer.parseInt(step.substring(times + 1)); i > 0; i--) {
                if (step.charAt(0) == 'k') {
                    kept[count++] = new byte[bytes];
                } else {
                    dropped = new byte[bytes];
                    dropped = null;
                }
            }
        }
    }
}

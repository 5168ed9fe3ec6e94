/** Two threads take turns at a lock, for as many milliseconds as the argument says. */
public class Lock {
    static long sum;

    static synchronized void update() {
        for (int i = 0; i < 50000; i++) sum = (sum ^ i) * 31;
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 1000; i++) update(); // so that it is compiled
        long end = System.currentTimeMillis() + Long.parseLong(arguments[0]);
        for (int i = 0; i < 2; i++) {
            new Thread(() -> {
                while (System.currentTimeMillis() < end) update();
            }, "worker").start();
        }
        System.out.println("started");
    }
}

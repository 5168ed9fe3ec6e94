/* A small vmlinux. The tests know these line numbers. */
const char linux_banner[] = "Linux version 6.1.0-test (gcc)\n";
void work(void);
void stop(void);

static inline __attribute__((always_inline)) void pause_briefly(void)
{
    stop();
    __asm__ volatile("after_first: nop");
}

static void twin(void)
{
    stop();
}

/* The labels stand at the return addresses, which are also the starts of the next lines. */
void work(void)
{
    pause_briefly();
    twin();
    __asm__ volatile("after_second: nop");
    __asm__ volatile("no_call: nop");
}

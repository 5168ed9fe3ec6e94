/* The rest of that vmlinux or, with -DMODULE, a module. The tests know these line numbers. */
static void twin(void)
{
    __asm__ volatile("nop");
}

#ifdef MODULE
__attribute__((section(".modinfo"))) const char info[] = "vermagic=" MODULE " SMP";

__attribute__((section(".init.text"))) void probe(void)
{
    twin();
    __asm__ volatile("after_twin: nop");
}
#else
void stop(void);

void stop(void)
{
    twin();
}
#endif

/* usage: guest MILLISECONDS. Spins below a library's function, which is never a leaf. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void enter(void (*work)(void));

#ifdef LIBRARY_FUNCTION

static void LIBRARY_FUNCTION(void (*work)(void))
{
    work();
}

void enter(void (*work)(void))
{
    LIBRARY_FUNCTION(work);
}

#else

static clock_t end;

static void spin(void)
{
    fclose(fopen("started", "w"));
    while (clock() < end) {
        for (volatile int i = 0; i < 1000000; i++)
            continue;
    }
}

int main(int argc, char **argv)
{
    end = argc > 1 ? strtol(argv[1], NULL, 10) * (CLOCKS_PER_SEC / 1000) : 0;
    enter(spin);
}

#endif

/*
 * A JIT for x86-64 that logs to a jitdump. It runs `first`, replaces it with `second` at the same
 * address, and then moves that. Each calls a function of its own here, which spins.
 * With -DFRAMELESS the code has an unwind table in place of a frame pointer, as Python's has.
 * -DLIKE_LLVM logs that table as LLVM does. -DIN_FILE='"NAME"' has the code in a deleted file, and
 * -DIN_MEMFD in a memfd. -DWITH_MAP writes a perf map in place of the dump.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifdef FRAMELESS
/* sub $24,%rsp; call *%rdi; add $24,%rsp; ret */
static const char code[11] = "\x48\x83\xec\x18\xff\xd7\x48\x83\xc4\x18\xc3";
#else
/* push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret */
static const char code[8] = "\x55\x48\x89\xe5\xff\xd7\x5d\xc3";
#endif

static FILE *dump;

static void log_entry(uint32_t type, const uint64_t *words, size_t size, const char *name)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    size_t tail = name ? strlen(name) + 1 + sizeof code : 0;
    uint64_t header[] = {type | (16 + size + tail) << 32,
                         (uint64_t)(now.tv_sec * 1000000000 + now.tv_nsec)};
    fwrite(header, sizeof header, 1, dump);
    fwrite(words, size, 1, dump);
    if (name) {
        fwrite(name, strlen(name) + 1, 1, dump);
        fwrite(code, sizeof code, 1, dump);
    }
}

static void log_unwind_table(const char *at)
{
    (void)at;
#ifdef FRAMELESS
    /* A CIE, and an FDE by which the CFA is %rsp + 32 from byte 4 to byte 10. */
    static const char table[48] =
        "\x14\0\0\0\0\0\0\0\x01zR\0\x01\x78\x10\x01\x1b\x0c\x07\x08\x90\x01\0\0"
        "\x14\0\0\0\x1c\0\0\0\xd0\xff\xff\xff\x0b\0\0\0\0\x44\x0e\x20\x46\x0e\x08";
#ifdef LIKE_LLVM
    /* The header comes first, with the table's absolute address, from which the FDE counts. */
    uint64_t words[5 + sizeof table / 8] = {12 + sizeof table, 12, 0};
    uint64_t address = (uintptr_t)at + 0x110;
    char *header = (char *)(words + 3);
    memcpy(header, "\x01\x0c\xff\xff", 4);
    memcpy(header + 4, &address, sizeof address);
    memcpy(header + 12, table, sizeof table);
    header[12 + 33]--; /* the code is 0x100 bytes further back */
#else
    uint64_t words[3 + sizeof table / 8] = {sizeof table, 0, sizeof table};
    memcpy(words + 3, table, sizeof table);
#endif
    log_entry(4, words, sizeof words, NULL);
#endif
}

static void load(char *at, uint64_t index, const char *name)
{
    log_unwind_table(at);
    memcpy(at, code, sizeof code);
    uint64_t words[] = {0, (uintptr_t)at, (uintptr_t)at, sizeof code, index};
    log_entry(0, words, sizeof words, name);
}

static void move(const char *from, char *to, uint64_t index)
{
    memcpy(to, from, sizeof code);
    uint64_t words[] = {0, (uintptr_t)to, (uintptr_t)from, (uintptr_t)to, sizeof code, index};
    log_entry(1, words, sizeof words, NULL);
}

#define SPINNER(name)                                                                              \
    static void name(void)                                                                         \
    {                                                                                              \
        for (volatile int i = 0; i < 30000000; i++)                                                \
            continue;                                                                              \
    }

SPINNER(under_first)
SPINNER(under_second)
SPINNER(after_move)

__attribute__((unused)) static void open_dump(void)
{
    char path[32];
    snprintf(path, sizeof path, "jit-%d.dump", getpid());
    dump = fopen(path, "w+");
    uint32_t header[10] = {0x4a695444, 1, sizeof header, 62, 0, (uint32_t)getpid()};
    fwrite(header, sizeof header, 1, dump);
    (void)mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0);
}

static char *map_code(void)
{
    int fd = -1;
#if defined IN_MEMFD
    fd = memfd_create("code", 0);
#elif defined IN_FILE
    fd = open(IN_FILE, O_RDWR | O_CREAT, 0600);
    unlink(IN_FILE);
#endif
    int flags = ftruncate(fd, 4096) == 0 ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS;
    return mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, flags, fd, 0);
}

int main(void)
{
    char *page = map_code();
#ifdef WITH_MAP
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    fprintf(map, "%lx 1000 from_map\n", (unsigned long)page);
    fclose(map);
    puts(path);
    dump = fopen("/dev/null", "w");
#else
    open_dump();
#endif
    void (*const spinners[])(void) = {under_first, under_second, after_move};
    for (uint64_t step = 0; step < 3; step++) {
        char *at = step < 2 ? page : page + 64;
        if (step < 2)
            load(at, step, step ? "second" : "first");
        else
            move(page, at, 1);
        ((void (*)(void (*)(void)))at)(spinners[step]);
    }
    return fclose(dump);
}

#include "collapse/perf/live/polling/stop.h"

#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collapse/perf/live/polling/transfer.h"

/* The si_code of a stop at a call's entry or exit, and of the one that we have asked for. */
#define CALL_STOP (SIGTRAP | 0x80)
#define OUR_STOP (SIGTRAP | PTRACE_EVENT_STOP << 8)

/* The C libraries disagree on the types of ptrace()'s arguments. */
static bool trace(long request, uint32_t tid, uintptr_t address, uintptr_t data)
{
    return syscall(SYS_ptrace, request, (long)tid, address, data) == 0;
}

#if defined __x86_64__ || defined __aarch64__
static bool move_registers(long request, uint32_t tid, struct user_regs_struct *registers)
{
    struct iovec place = {registers, sizeof *registers};
    return trace(request, tid, NT_PRSTATUS, (uintptr_t)&place) &&
           place.iov_len == sizeof *registers;
}
#endif

#if defined __x86_64__

/* The kernel's own codes. With this one, a call starts again unless a signal's handler runs. */
#define ERESTARTNOHAND 514
#define ERESTARTSYS 512

#define SYSCALL_INSTRUCTION_SIZE 2

static bool read_thread(struct stop *stop)
{
    struct user_regs_struct *r = &stop->registers;
    if (!move_registers(PTRACE_GETREGSET, stop->tid, r))
        return false;
    uint64_t in_order[] = {r->rax, r->rbx, r->rcx, r->rdx, r->rsi, r->rdi, r->rbp, r->rsp, r->rip,
                           r->r8,  r->r9,  r->r10, r->r11, r->r12, r->r13, r->r14, r->r15};
    memcpy(stop->snapshot.registers, in_order, sizeof in_order);
    stop->snapshot.mask = 0xff01ff;
    stop->snapshot.pc = r->rip;
    snapshot_copy_stack(&stop->snapshot, stop->tid, r->rsp, stop->copy_limit);
    stop->is_in_call = (int64_t)r->orig_rax >= 0;

    /* EINTR means that nothing was done, but close() has given up its descriptor all the same. */
    if (stop->is_in_call && (int64_t)r->rax == -EINTR && r->orig_rax != SYS_close) {
        r->rax = (uint64_t)-ERESTARTNOHAND;
        move_registers(PTRACE_SETREGSET, stop->tid, r);
    }
    return true;
}

/* Sends the thread back to its `syscall` instruction, if a transfer is still short. */
static bool begin_rest(struct stop *stop)
{
    struct user_regs_struct r = stop->registers;
    struct system_call call = {r.orig_rax, {r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9}};
    struct system_call rest;
    if (!stop->is_in_call || (int64_t)r.rax <= 0 ||
        !transfer_find_rest(stop->tid, &call, r.rax, &rest))
        return false;
    r.rip -= SYSCALL_INSTRUCTION_SIZE;
    r.rax = rest.number;
    r.rdi = rest.arguments[0];
    r.rsi = rest.arguments[1];
    r.rdx = rest.arguments[2];
    r.r10 = rest.arguments[3];
    r.r8 = rest.arguments[4];
    r.r9 = rest.arguments[5];
    return move_registers(PTRACE_SETREGSET, stop->tid, &r);
}

/* Adds what the last call has transferred to the result. False if it has failed. */
static bool count_rest(struct stop *stop)
{
    struct user_regs_struct now = {0};
    move_registers(PTRACE_GETREGSET, stop->tid, &now);
    int64_t result = (int64_t)now.rax;
    if (result > 0)
        stop->registers.rax += now.rax;
    return result > 0 || result == -ERESTARTSYS || result == -EINTR;
}

static void end_rest(struct stop *stop)
{
    move_registers(PTRACE_SETREGSET, stop->tid, &stop->registers);
}

#else

static bool read_thread(struct stop *stop)
{
#ifdef __aarch64__
    if (!move_registers(PTRACE_GETREGSET, stop->tid, &stop->registers))
        return false;
    memcpy(stop->snapshot.registers, &stop->registers, sizeof stop->snapshot.registers);
    stop->snapshot.mask = (UINT64_C(1) << SNAPSHOT_REGISTERS) - 1;
    stop->snapshot.pc = stop->registers.pc;
    snapshot_copy_stack(&stop->snapshot, stop->tid, stop->registers.sp, stop->copy_limit);

    uint32_t previous = 0;
    task_read_memory(stop->tid, stop->registers.pc - sizeof previous, &previous, sizeof previous);
    stop->is_in_call = previous == 0xd4000001; /* svc #0 */
#endif
    return stop->snapshot.mask;
}

#define begin_rest(stop) false
#define count_rest(stop) false
#define end_rest(stop) (void)0

#endif

int stop_request(struct stop *stop, uint32_t pid, uint32_t tid, size_t copy_limit)
{
    if (!trace(PTRACE_SEIZE, tid, 0, PTRACE_O_TRACESYSGOOD))
        return errno;
    trace(PTRACE_INTERRUPT, tid, 0, 0);
    *stop =
        (struct stop){STOP_REQUESTED, pid, tid, copy_limit, .snapshot.stack = stop->snapshot.stack};
    return 0;
}

void stop_abandon(struct stop *stop)
{
    stop->is_abandoned = true;
    if (stop->phase == STOP_IN_REST)
        trace(PTRACE_INTERRUPT, stop->tid, 0, 0);
}

/* The kernel drops an ignored signal at once, unless the thread is traced. */
static bool is_ignored(uint32_t tid, int number)
{
    struct buffer status = {0};
    task_read(tid, "status", &status);
    bool is_caught = task_field(&status, "SigCgt", 16) >> (number - 1) & 1;
    bool is_set_so = task_field(&status, "SigIgn", 16) >> (number - 1) & 1;
    buffer_deinit(&status);
    return is_set_so || (!is_caught && (number == SIGCHLD || number == SIGURG ||
                                        number == SIGWINCH || number == SIGCONT));
}

/* A parent learns of its child's death only once the tracer has waited for it. */
static void look_for_death(struct stop *stop, uint32_t own)
{
    siginfo_t change = {0};
    if (waitid(P_PID, stop->tid, &change, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0) {
        /* A thread that calls exec takes the id of its process. */
        stop->phase = stop->tid == stop->pid ? STOP_OVER : STOP_REQUESTED;
        stop->tid = stop->pid;
    } else if (change.si_pid && change.si_code != CLD_TRAPPED) {
        if (stop->tid != own)
            waitpid((pid_t)stop->tid, NULL, WNOHANG | __WALL);
        stop->phase = STOP_OVER;
    }
}

/* No stop is taken with waitpid(), so if we are killed the kernel still delivers its signal. */
bool stop_has_happened(struct stop *stop, uint32_t own)
{
    if (trace(PTRACE_GETSIGINFO, stop->tid, 0, (uintptr_t)&stop->cause))
        return true;
    look_for_death(stop, own);
    return false;
}

bool stop_take_snapshot(struct stop *stop)
{
    return read_thread(stop) && task_read_counters(stop->tid, &stop->counters);
}

void stop_resume(struct stop *stop)
{
    const siginfo_t *cause = &stop->cause;
    bool is_at_call = cause->si_code == CALL_STOP;
    bool is_ours = is_at_call || cause->si_code == OUR_STOP;
    int number = is_ours || cause->si_code >> 8 == PTRACE_EVENT_STOP ? 0 : cause->si_signo;

    /* A real signal would have cut the transfer short without us, too. */
    bool goes_on = !stop->is_abandoned && (is_ours || (number && is_ignored(stop->tid, number)));
    if (is_at_call && stop->phase == STOP_BEFORE_REST) {
        stop->phase = STOP_IN_REST;
    } else if ((stop->phase != STOP_IN_REST || count_rest(stop)) && goes_on && begin_rest(stop)) {
        stop->phase = STOP_BEFORE_REST;
    } else {
        if (stop->phase != STOP_REQUESTED)
            end_rest(stop);
        if (trace(PTRACE_DETACH, stop->tid, 0, (uintptr_t)number))
            stop->phase = STOP_OVER;
        return;
    }
    trace(PTRACE_SYSCALL, stop->tid, 0, 0);
}

#include "collapse/kernel/classify/rules.h"

#include "common/base/memory.h"

const struct report_style report_styles[REPORT_KINDS] = {
    [REPORT_OOM] = {"oom", "OOM Call Trace", DETAILS_ALLOCATION},
    [REPORT_ALLOC_FAILURE] = {"alloc-failure", "Allocation Failure Call Trace", DETAILS_ALLOCATION},
    [REPORT_HUNG_TASK] = {"hung-task", "Hung Task Call Trace", DETAILS_TASK,
                          .before_seconds = "blocks for ", .after_seconds = " seconds"},
    [REPORT_SOFT_LOCKUP] = {"soft-lockup", "Softlockup Call Trace", .before_seconds = "stuck for ",
                            .after_seconds = "s"},
    [REPORT_HARD_LOCKUP] = {"hard-lockup", "Hardlockup Call Trace"},
    [REPORT_RCU_STALL] = {"rcu-stall", "RCU Stall Call Trace"},
    [REPORT_WARNING] = {"warning", "WARNING Call Trace"},
    [REPORT_BUG] = {"bug", "BUG Call Trace"},
    [REPORT_OOPS] = {"oops", "Oops Call Trace"},
    [REPORT_PANIC] = {"panic", "Panic Call Trace"},
    [REPORT_NMI_BACKTRACE] = {"nmi-backtrace", "NMI Backtrace", .is_on_request = true},
    [REPORT_TASK_DUMP] = {"task-dump", "Task Dump", .is_on_request = true},
    [REPORT_OTHER] = {"other", "Other Call Trace", .is_on_request = true},
};

/* Further keywords, made of three bytes and the first digit of the number that follows them. */
#define AND_DIGIT(s) "|" s "1|" s "2|" s "3|" s "4|" s "5|" s "6|" s "7|" s "8|" s "9"
#define OFFSET_KEYWORDS                                                                            \
    "+0x0|+0xa|+0xb|+0xc|+0xd|+0xe|+0xf|+0xA|+0xB|+0xC|+0xD|+0xE|+0xF" AND_DIGIT("+0x")

#define HEX "[0-9a-fA-F]+"

/* Also as Rust is demangled: "<a::B<u8> as c::D>::f::{closure#0}" */
#define WORD "[\\w.$]++"
#define ANGLES "(<(?:->|[^<>]|(?-1))*+>)"
#define NAME "(?!0x)(?:" WORD "|" ANGLES "(?=::))(?:::(?:" WORD "|\\{\\S*\\})|(?:::)?" ANGLES ")*+"
#define FUNCTION "(?<function>" NAME ")"

/* "func+0x1c/0x90 [module BUILDID]" */
#define MODULE "(?: ?\\[(?!inline\\])(?<module>[\\w-]+)(?: " HEX ")?\\])?"
#define OFFSET "\\+0x(?<offset>" HEX ")(?:/0x" HEX ")?"
#define SYMBOL FUNCTION OFFSET MODULE

/* What decode_stacktrace.sh and syzkaller add: "(file:line file:line) module", "file:line". */
#define SOURCE "\\(?(?:\\S+\\.(?:[choS]|rs)|\\?\\?):[\\d?]"
#define SOURCE_KEYWORDS                                                                            \
    ".rs:|(??:|.c:?|.S:?|.o:?" AND_DIGIT(".c:") AND_DIGIT(".h:") AND_DIGIT(".S:")
#define DECODED FUNCTION "(?:" OFFSET MODULE "| " SOURCE ")"

/* People blank these out, and web pages escape them or take them for tags. */
#define BRACKETED_ADDRESS "\\[(?:<[^>]*>|&lt;\\w*&gt;)?\\]"
#define GUESS "(?<guess>\\? +)?"
#define DOUBT "(?<doubt>[^+]*\\((?:unreliable|L)\\))?"

/* A frame may stand in a list, a table or a string, or be marked by whoever pasted it. */
#define POINTER "(?:\\*+|[-=]+> *)?"
#define FRAME_END "(?:(?!\\S| from )|(?=[,;|*'\"<\\\\\\x80-\\xff]))"

#define CPU "(?<cpu>\\d+)"
#define PID "(?<pid>\\d+)"
#define COMM "(?<comm>.*)"
#define GFP "(?<gfp>0x" HEX "(?:\\([^)]*\\))?)"
#define RELEASE "(?<release>\\d+\\.\\d+[^\\s)]*)"
#define TAINT "(?:Not tainted|Tainted:)"
#define TAINT_AND_RELEASE TAINT "[A-Z -]*\\(?" RELEASE

/* What follows the name in a task line. "ve:" is OpenVZ's, and Lustre prints no taint. */
#define COMM_TO_END                                                                                \
    " *(?<comm>.*?)(?: +ve(?:id)?: \\S+)?(?: +Kdump: loaded)?"                                     \
    "(?| +" TAINT_AND_RELEASE "| +" TAINT "| +" RELEASE "(?: #|$)|$)"

#define KMEMLEAK "^(?:kmemleak: +)?"

#define RUNNING_KINDS (~(KIND_BIT(REPORT_HUNG_TASK) | KIND_BIT(REPORT_TASK_DUMP)))
#define DUMPING_KINDS (KIND_BIT(REPORT_HARD_LOCKUP) | KIND_BIT(REPORT_RCU_STALL))
#define STATE_KINDS (DUMPING_KINDS | KIND_BIT(REPORT_HUNG_TASK) | KIND_BIT(REPORT_TASK_DUMP))

const struct log_rule log_rules[] = {
    /*
     * Frames.
     */

    /* "? func+0x1c/0x90 [xfs]"; arm64 adds "(P)", or "(L)" for a link register. */
    {ROLE_FRAME, OFFSET_KEYWORDS, "^" POINTER GUESS SYMBOL FRAME_END DOUBT},
    /* arm32: "[<c0>] (callee [mod]) from [<c1>] (func+0x1c/0x90)", or with no addresses. */
    {ROLE_FRAME, OFFSET_KEYWORDS "|) from [<| from 0x",
     "^(?:" BRACKETED_ADDRESS " ?\\()?(?<callee>" NAME ")(?:\\+0x\\w+/0x\\w+)?"
     "(?: \\[(?<callee_module>[\\w-]+)\\])?\\)? from "
     "(?:" BRACKETED_ADDRESS " ?\\()?(?:" SYMBOL "|0x(?<address>" HEX "))\\)?$",
     .needs_no_title = true},
    /* arm32 with no kallsyms. */
    {ROLE_FRAME, "Function entered at",
     "^Function entered at " BRACKETED_ADDRESS " from \\[<(?<address>" HEX ")>\\]",
     .needs_no_title = true},
    /* "[<ffffffff81060ad0>] ? func+0x1c/0x90"; s390 puts a doubtful one in round brackets. */
    {ROLE_FRAME, OFFSET_KEYWORDS "|>] 0x|" SOURCE_KEYWORDS,
     "^(?<doubt>\\()?(?:\\[" HEX "\\+ *\\d+\\])?" BRACKETED_ADDRESS " +" GUESS "(?:" DECODED
     "|0x(?<address>" HEX "))",
     .needs_no_title = true},
    /* powerpc: "[c00000001d4f3080] [c00000000075164c] func+0x1c/0x90 (unreliable)" */
    {ROLE_FRAME, OFFSET_KEYWORDS "|] 0x",
     "^(?:\\[" HEX "\\] +){1,2}(?:" SYMBOL "|0x(?<address>" HEX "))" DOUBT},
    /* "func (fs/open.c:1575) xfs", "func fs/open.c:1575 [inline]" */
    {ROLE_FRAME, SOURCE_KEYWORDS,
     "^" GUESS FUNCTION " " SOURCE "(?:.*\\) (?<module>\\w+)$)?" DOUBT},
    /* No symbol: "0xffffffc078e61b24 [mt76@0000000041c7d2e9+0xe000]" */
    {ROLE_FRAME, "  0x|? 0x|] 0x|; 0x|: 0x| 0xffff| 0xc| 0x8| 0xb",
     "^" GUESS "0x(?<address>" HEX ")(?: \\[.*\\])?(?: \\(\\w\\))?$"},

    /*
     * Where execution was.
     */

    /* x86: "RIP: 0033:0x7f7d70dbe9b1". The selector's low two bits are the privilege level. */
    {ROLE_USER_PC, "RIP: ", "^RIP: \\w0[23][3b]:"},
    /* "RIP: 0010:func+0x1c/0x90", and up to 4.9 "RIP: 0010:[<addr>]  [<addr>] func+0x1c/0x90" */
    {ROLE_PC, "RIP: |0010:", "^(?:RIP: \\w{4}|0010):(?:" BRACKETED_ADDRESS " *)*" DECODED},
    /* i386, and the second line of an old Oops. With the stack pointer it is only a summary. */
    {ROLE_PC, "IP: |EIP is at",
     "^(?!.*[ER]SP[: ])(?:[ER]?IP: |EIP is at )(?:" BRACKETED_ADDRESS " )?" DECODED},
    /* netconsole sends each piece of such a line on its own, and mail wraps it at any blank. */
    {ROLE_PC_FOLLOWS, "RIP: |0010:", "^(?:RIP: \\w{4}|0010):(?:" BRACKETED_ADDRESS " *)+$"},
    /* arm64, arm32, riscv, MIPS and LoongArch: "pc : func+0x1c/0x90" */
    {ROLE_PC, "pc : |pc: |PC is at|epc |ERA: ",
     "^(?:e?pc *:|PC is at|ERA:)(?: " HEX "(?= ))? " DECODED, .is_listed_again = true},
    /* powerpc: "NIP [c00000000004c474] func+0x1c/0x90", "--- interrupt: 900 at func+0x1c/0x90" */
    {ROLE_PC, "NIP [|- interrupt: |- Exception: ",
     "^(?:NIP \\[" HEX "\\]|-+ (?:interrupt|Exception): .*? at) " SYMBOL, .is_listed_again = true},
    /* s390: "Krnl PSW : 0704c00180000000 00000001b48c649a (func+0x1c/0x90)" */
    {ROLE_PC, "Krnl PSW", "^Krnl PSW ?: \\w+ \\w+ \\(" SYMBOL, .is_listed_again = true},

    /*
     * The shape of a trace.
     */

    {ROLE_TITLE, "Call Trace:|Call trace:", "^Call [Tt]race:"},
    {ROLE_STACK_CLOSES, "</TASK>|</IRQ>|</NMI>|</SOFTIRQ>|</#D|</#M|</#V|<EOI>|<EOE>",
     "^(?|</(?<stack>[#A-Z]+)>|<?<(?<stack>EO[IE])>>?)"},
    {ROLE_STACK_OPENS, "<TASK>|<IRQ>|<NMI>|<SOFTIRQ>|<#DF>|<#DB>|<#MC>|<#VC>",
     "^<(?<stack>[#A-Z]+)>"},
    {ROLE_SKIP_NEXT, "Breaking-Event|Preemption disabled| IP:| RIP",
     "^(?:Last Breaking-Event-Address:|Preemption disabled at:|IP:|RIP)$"},
    /* KASAN on whose memory it was. */
    {ROLE_SKIP_NEXT,
     " in frame:|the variable:|) created by:", "(?: in frame|to the variable|\\) created by):$"},
    /* Mail has wrapped a guess after its mark. */
    {ROLE_SKIP_NEXT, ">] ?|]  ?|:  ?|l: ?", "^(?:" BRACKETED_ADDRESS " )?\\?$"},
    {ROLE_CODE, "Code: ", "^Code: "},
    /* Often all that a screen still shows of the panic. */
    {ROLE_END, "d Kernel panic", "^-*\\[? ?end Kernel panic - not syncing", REPORT_PANIC},
    {ROLE_END, "-[ end|Offset: |Rebooting in", "^(?:-+\\[ end |Kernel Offset|Rebooting in)"},

    /*
     * Task lines.
     */

    /* "CPU: 0 UID: 0 PID: 110 Comm: Web Content Kdump: loaded Tainted: G  W  6.1.0-59-amd64 #1" */
    {ROLE_HEADER, "Comm: ", "^CPU: +" CPU " +(?:UID: +\\d+ +)?PID: +" PID " +Comm:" COMM_TO_END,
     REPORT_OTHER, RUNNING_KINDS, .is_task_line = true, .may_lack_trace = true},
    /* Up to 3.9, and Lustre: "Pid: 4410, comm: blockd Not tainted 2.6.32-279.el6.x86_64 #1" */
    {ROLE_HEADER, "Pid: ", "^Pid: " PID ", comm:" COMM_TO_END, REPORT_OTHER,
     RUNNING_KINDS | KIND_BIT(REPORT_HUNG_TASK), .is_task_line = true, .may_lack_trace = true},
    /* "Process blockd (pid: 4410, stack limit = 0x9e722188)" */
    {ROLE_HEADER, "(pid: ", "^Process " COMM " \\(pid: " PID ", (?:thread|ti=|task|stack)",
     REPORT_OTHER, RUNNING_KINDS, .is_task_line = true, .may_lack_trace = true},
    /* "task:log writer      state:D stack:0     pid:135   ppid:1      flags:0x00000002" */
    {ROLE_HEADER, "task:", "^task: ?(?<comm>.*?) +state:\\S.*? pid: *" PID, REPORT_TASK_DUMP,
     STATE_KINDS, .is_task_line = true, .may_lack_trace = true},
    /* Up to 5.8: "kworker/u97:2   D ffff88009493c3f0     0  8412      2 0x00000000" */
    {ROLE_HEADER, "0 0x|1 0x|2 0x|3 0x|4 0x|5 0x|6 0x|7 0x|8 0x|9 0x",
     "^(?<comm>.{1,16}?) +[RSDTtXxZPIKW?](?: +running(?: task)?| +[0-9a-f]{8,16})? *\\d+ +" PID
     " +\\d+ 0x[0-9a-f]{8}$",
     REPORT_TASK_DUMP, STATE_KINDS, .is_task_line = true, .may_lack_trace = true},

    /*
     * What starts a report.
     */

    {ROLE_HEADER, "oom-killer:",
     "^" COMM " invoked oom-killer:(?: gfp_mask=" GFP "(?:.* order=(?<order>-?\\d+))?)?",
     REPORT_OOM},
    {ROLE_LONE_FAULT, "Killed process",
     "(?:^|: )Killed process " PID "(?:, UID \\d+,)? \\((?<comm>.*?)\\)(?:[ ,.]|$)", REPORT_OOM},
    {ROLE_HEADER, "page allocation |vmalloc error|vmalloc: alloc",
     "^(?<comm>.*?): (?:page allocation (?:failure|stalls?)|vmalloc error|vmalloc: allocation "
     "failure)(?:.*? order:(?<order>\\d+))?(?:.*? mode:" GFP ")?",
     REPORT_ALLOC_FAILURE},
    {ROLE_HEADER, "INFO: task ",
     "^INFO: task " COMM ":" PID " (?:blocked|can't die)(?! on )(?:.*? than (?<seconds>\\d+))?",
     REPORT_HUNG_TASK},
    /* Lustre's own watchdog. */
    {ROLE_HEADER, "might be hung",
     "[Ss]ervice thread pid " PID " was inactive for (?<seconds>\\d+).*might be hung",
     REPORT_HUNG_TASK},
    {ROLE_HEADER, "allocation failed", "^(?:percpu:|swiotlb: coherent) allocation failed",
     REPORT_ALLOC_FAILURE, .may_lack_trace = true},
    {ROLE_HEADER, "panic - not", "^Kernel panic - not syncing", REPORT_PANIC,
     .may_lack_trace = true},
    {ROLE_HEADER, "BUG: soft lockup",
     "BUG: soft lockup - CPU#" CPU " stuck for (?<seconds>\\d+)s!(?: \\[" COMM ":" PID "\\])?",
     REPORT_SOFT_LOCKUP},
    /* Up to 4.3 this is the text of a WARNING. 2.6.32 has "LOCKUP on CPU2". */
    {ROLE_HEADER, "CKUP",
     "(?|Watchdog detected (?:hard LOCKUP on cpu |LOCKUP on CPU)" CPU "|CPU[ :]" CPU
     " (?:Hard|self-detected hard) LOCKUP)",
     REPORT_HARD_LOCKUP, KIND_BIT(REPORT_WARNING)},
    {ROLE_HEADER, "INFO: rcu|INFO: RCU|kthread starved|kthread timer wakeup|RCU GP kthread",
     "^(?:rcu: )?(?:INFO: rcu\\w* (?:self-)?detected (?:expedited )?stall|"
     "INFO: RCU detected CPU|"
     "rcu\\w* kthread (?:starved|timer wakeup)|Stack dump where RCU GP kthread)",
     REPORT_RCU_STALL, KIND_BIT(REPORT_RCU_STALL), .may_lack_trace = true},

    {ROLE_HEADER, "WARNING: ", "^WARNING: (?:CPU: " CPU " PID: " PID " )?at ", REPORT_WARNING},
    /* From 6.19: "WARNING: mm/slub.c:219 at func+0x1c/0x90, CPU#22: compositor/3402" */
    {ROLE_HEADER, "WARNING: ", "^WARNING: .*\\bat .*, CPU#" CPU ": " COMM "/" PID, REPORT_WARNING},
    {ROLE_HEADER, "k backtrace:|UBSAN: |Badness at", "^(?:stack backtrace:|UBSAN: |Badness at )",
     REPORT_WARNING},
    {ROLE_HEADER, "nobody cared|bogus return value", "^irq (?:event )?\\d+: (?:nobody cared|bogus)",
     REPORT_WARNING},
    /* What calls dump_stack() in words of its own, perhaps only once or only for debugging. */
    {ROLE_HEADER,
     "non-static key|still has locks|bad: scheduling|wrong timeout|hw csum failure|unchecked MSR|"
     "Flags mismatch irq|seriously wrong|Unexpected gfp|pagealloc: |suspiciously returned|"
     "non-responsive CSD|l error |Corruption of in-mem",
     "^(?:INFO: trying to register non-static|WARNING: .* still has locks|bad: scheduling from|"
     "schedule_timeout: wrong|\\S+ hw csum failure|unchecked MSR access|(?:genirq: )?Flags "
     "mismatch|"
     "kobject.* seriously wrong|Unexpected gfp: |pagealloc: |.*init suspiciously returned|"
     "(?:smp: )?csd: .* non-responsive|XFS.*: (?:Internal error |Corruption of in-memory))",
     REPORT_WARNING, .may_lack_trace = true},
    {ROLE_HEADER,
     "by zero in kernel|k overflow: |iounmap: bad|alive neighbour|DPM device timeout|"
     "Large kmem_alloc|assert failed|: assertion \"|to withdraw|Metadata corruption",
     "^(?:Division by zero in kernel|do_IRQ: stack overflow|iounmap: bad address|"
     "Destroying alive neighbour|.*\\* DPM device timeout|Large kmem_alloc|UBIFS.* assert failed|"
     "(?i:gfs2): .*(?:assertion \"|about to withdraw)|XFS.*: Metadata corruption)",
     REPORT_WARNING, .may_lack_trace = true},
    /* By the kernel's version, these stand before or after a WARNING line, or have none. */
    {ROLE_HEADER, "NETDEV WATCHDOG|duplicate filename|RTNL: assert|add_internal failed",
     "^(?:NETDEV WATCHDOG: |sysfs: cannot create duplicate|RTNL: assertion failed|"
     "(?:kobject: )?kobject_add_internal failed)",
     REPORT_WARNING, KIND_BIT(REPORT_WARNING), .may_lack_trace = true},

    {ROLE_HEADER, "Unable to handle|BUG: |Unhandled fault",
     "^(?:(?:CPU \\d+ )?Unable to handle kernel|Unhandled fault: |BUG: (?:[Uu]nable to handle|"
     "[Kk]ernel NULL pointer|(?:\\w+ )?stack guard page))",
     REPORT_OOPS},
    {ROLE_HEADER, "PANIC: ", "^(?:traps: )?PANIC: (?:double fault|early exception)", REPORT_OOPS,
     .may_lack_trace = true},
    /* die() counts: "invalid opcode: 0000 [#1] SMP", "Internal error: Oops: 5 [#2] ARM" */
    {ROLE_HEADER, "Oops|ss[#|ed[#|de[#" AND_DIGIT(" [#"),
     "^Oops:|^[^\"]*\\[#\\d+\\](?::?$| *[A-Z]{2})", REPORT_OOPS,
     KIND_BIT(REPORT_OOPS) | KIND_BIT(REPORT_BUG)},
    {ROLE_HEADER, "BUG: scheduling", "^BUG: scheduling while atomic: " COMM "/" PID "/0x",
     REPORT_BUG},
    /* "BUG: spinlock bad magic on CPU#1, job/58". Old kernels add the lock's address. */
    {ROLE_HEADER, " on CPU#", "^BUG: \\S*lock .* on CPU#" CPU ", " COMM "/" PID "(?:,|$)",
     REPORT_BUG},
    {ROLE_HEADER, "in preemptible", "^BUG: using .* in preemptible .* code: " COMM "/" PID "$",
     REPORT_BUG},
    /* Failed assertions of ZFS and Lustre. */
    {ROLE_HEADER, "VERIFY|ASSERT|PANIC|LBUG",
     "^(?:(?:VERIFY|ASSERT)\\w*\\(.*\\) failed|PANIC(?: at |: )|"
     "SPL PANIC|(?:Lustre|LNet|SPL)Error: .*(?:(?:ASSERT|VERIFY).*failed|LBUG$|SPL PANIC))",
     REPORT_BUG, KIND_BIT(REPORT_BUG)},
    {ROLE_HEADER, "BUG: K", "^BUG: K(?:FENCE|MSAN): ", REPORT_BUG, .needs_no_title = true,
     .task_follows = true},
    {ROLE_HEADER, "BUG: KCSAN", "^BUG: KCSAN: ", REPORT_BUG, .needs_no_title = true},
    /* Each side of KCSAN's race. */
    {ROLE_HEADER, "by task |by interrupt on",
     "^(?:read|write|assert|race at).* bytes by (?:task " PID "|interrupt) on cpu " CPU, REPORT_BUG,
     KIND_BIT(REPORT_BUG), .needs_no_title = true},
    {ROLE_LONE_FAULT, "BUG: Bad rss|BUG: non-zero|BUG: workqueue l",
     "^BUG: (?:Bad rss-counter|non-zero|workqueue lockup)", REPORT_BUG},
    {ROLE_HEADER, "BUG:|BUG ", "^(?:[Kk]ernel BUG at |BUG \\S+ \\(" TAINT "|BUG: )", REPORT_BUG},

    {ROLE_HEADER, "NMI backtrace", "^NMI backtrace for cpu " CPU "$", REPORT_NMI_BACKTRACE,
     DUMPING_KINDS, .may_lack_trace = true},
    {ROLE_HEADER, "sysrq: CPU", "^sysrq: CPU" CPU ":$", REPORT_NMI_BACKTRACE,
     .may_lack_trace = true},
    {ROLE_HEADER, "Task dump for", "^Task dump for CPU " CPU ":", REPORT_TASK_DUMP, DUMPING_KINDS,
     .may_lack_trace = true},
    /* What follows these is not part of the report before. */
    {ROLE_HEADER, "sysrq: |SysRq|stopping", "^(?:sysrq: |SysRq ?: |CPU" CPU ": stopping)",
     REPORT_OTHER, .may_lack_trace = true},

    /* Stacks that lockdep saved: "-> #1 (&mm->mmap_sem){++++}-{3:3}:", "IN-SOFTIRQ-W at:" */
    {ROLE_HEADER,
     "-> #| at:", "^(?:-> #\\d+ .*:|(?:[A-Z -]+|\\.\\.\\. .*|.* state was registered) at:)$",
     REPORT_OTHER, .may_lack_trace = true, .needs_no_title = true},
    /* And those of KASAN, KFENCE, KMSAN, SLUB, page_owner, DMA debugging and ref_tracker. */
    {ROLE_HEADER, "by task | age=|work creation:|page last |Uninit was|Mapped at:|d in:|users at",
     "^(?|(?:[Aa]llocated|[Ff]reed|rcu freeing) by task " PID "|"
     "(?:INFO: )?(?:Allocated|Freed) in .* pid=" PID "|.* related work creation:|"
     "page last (?:allocated|free)|Uninit was .* at:|(?:DMA-API: )?Mapped at:$|"
     "ref_tracker: (?:allocated in:|freed in:|.* users at)$)",
     REPORT_OTHER, .may_lack_trace = true, .needs_no_title = true},

    /* The three headers of kmemleak. */
    {ROLE_HEADER, "unreferenced object", KMEMLEAK "unreferenced object .* \\(size (?<size>\\d+)\\)",
     REPORT_OTHER, .may_lack_trace = true},
    {ROLE_HEADER, ", jiffies ", KMEMLEAK "comm \"" COMM "\", pid " PID, REPORT_OTHER,
     KIND_BIT(REPORT_OTHER), .may_lack_trace = true},
    {ROLE_HEADER, "backtrace", KMEMLEAK "backtrace(?: \\(crc \\w+\\))?:$", REPORT_OTHER,
     KIND_BIT(REPORT_OTHER), .may_lack_trace = true, .needs_no_title = true},
    /* page_owner_sort's count of equal records, and page_owner's record. */
    {ROLE_HEADER, " times:| times, ", "^(?<times>\\d+) times(?:, (?<pages>\\d+) pages.*)?:$",
     REPORT_OTHER, .may_lack_trace = true, .needs_no_title = true},
    {ROLE_HEADER, "Page allocated via",
     "^Page allocated via order (?<page_order>\\d+)(?:.*, pid " PID "(?:, tgid \\d+ \\(" COMM
     "\\), ts)?)?",
     REPORT_OTHER, KIND_BIT(REPORT_OTHER), .may_lack_trace = true, .needs_no_title = true},

    /*
     * Who holds a lock.
     */

    /* "INFO: task job:7 is blocked on a mutex likely owned by task flush:9." */
    {ROLE_LOCK_OWNER, " likely ",
     "^INFO: task .*:(?<waiter>\\d+) .* likely (?:owned|last held) by task " COMM ":" PID},
    {ROLE_LOCK_HOLDER, " held by ", "^\\d+ locks? held by " COMM "/" PID ":$"},
    /* "#0: ffff8881 (&mm->mmap_lock){++++}-{3:3}, at: f+0x1/0x9". Old kernels give no address. */
    {ROLE_HELD_LOCK, ", at: ", "^#\\d+: +(?|(?<lock>" HEX ") \\(|\\((?<lock>\\w+)\\)|)"},

    /*
     * The host and the file.
     */

    /* Under a hung task, and in the registers of old arm32 and powerpc kernels. */
    {ROLE_RELEASE, "Not tainted|Tainted: ", "^(?:CPU: \\d+ +|REGS: .*?)?" TAINT_AND_RELEASE},
    /* Under lockdep's first line, and in the banner of crash. */
    {ROLE_RELEASE,
     "Not tainted|Tainted: |RELEASE: ", "^(?|" RELEASE " #\\d.* " TAINT "|RELEASE: " RELEASE "$)"},
    {ROLE_BOOT, "Linux version ", "^Linux version " RELEASE},
    {ROLE_JOURNAL_BOOT, "-- Boot |-- Reboot", "^-- (?:Boot \\w+|Reboot) --$"},
    {ROLE_PSTORE_PART, " Part", "^[A-Z][a-z]+#(?<dump>\\d+) Part(?<part>\\d+)$"},

    /*
     * What no rule above could read.
     */

    /* Link registers, and where a lock was taken or a CPU idles. */
    {ROLE_NO_FRAME, OFFSET_KEYWORDS,
     "^(?:(?:lr|LR|ra|RA) *(?:[:=[]|is at)|[ER]IP[: ]|caller is|(?:hard|soft)irqs last)|"
     "(?:, at:|idling at) .*\\+0x"},
    /* A message that names a handler. No call returns to the first byte of a function. */
    {ROLE_NO_FRAME, "+0x0/", "^[^+]*: [^+]*\\w [a-z]+ [\\w.]+\\+0x0/0x[^+]*$"},
    /* x86's dump of a stack that it could not unwind: "ffffc900: ffffffff81 (func+0x1c/0x90)" */
    {ROLE_NO_FRAME, OFFSET_KEYWORDS, "^" HEX ": " HEX " \\([^+]*\\+[^+]*\\)$"},
    {ROLE_ENCODED, OFFSET_KEYWORDS,
     "/0x" HEX "(?: \\[\\w+\\])?=(?:20|0D)|=(?:A0|09)[\\w.? ]+\\+0x"},
    /* A frame behind no words: a console lost bytes of its prefix, or syslog folded repeats. */
    {ROLE_DAMAGED_FRAME, OFFSET_KEYWORDS,
     "^(?:message repeated \\d+ times: )?(?:[0-9a-f]{8,}+\\b|[^A-Za-z_(])*+" NAME "\\+0x" HEX
     "/0x"},
    /* A paste has run a whole trace into some other line. */
    {ROLE_DAMAGED_FRAME, OFFSET_KEYWORDS, "(?:\\+0x" HEX "/0x.*?){3}"},
    {ROLE_ODD_FRAME, OFFSET_KEYWORDS "|[<ff|[<00", "\\+0x" HEX "/0x|^\\[<" HEX ">\\] \\w"},
    {ROLE_ODD_TITLE, "Call Trace:|Call trace:", "Call [Tt]race:\\W*$"},
};

const size_t log_rule_count = COUNT_OF(log_rules);

#include "common/input/signature.h"

const struct signature threads_signature = {
    .verdict = "this is a dump of threads; use collapse-threads",
    .clues =
        (const struct clue[]){
            /* a frame of gdb, eu-stack or drgn, or of /proc/PID/stack */
            {CLUE_PROOF, "^[>\\s]*+(?:# ?\\d++ ++(?:0x[0-9a-f]{6,}(?: |$)|[\\w:~]\\S* "
                         "\\((?:\\w+=|\\)|\\S+:\\d+\\)))|"
                         "#\\d++ ++[\\w.]++\\+0x\\w++/0x\\w++$|(?:\\S*stack:)?\\[<0>\\] )"},
            /* An old kernel's frames in /proc are like a log's, so the lines around them tell. */
            {CLUE_PROOF, "^(?:\\S*stack:|>[> ]*+)?\\[<\\w++>\\] 0xf++$|\\bcat /proc/\\S+/stack$"},
            {CLUE_LAYOUT, "^(?:\\S*stack:|>[> ]*+| {4}|\\t)?\\[<\\w++>\\] [\\w.]++\\+0x"},
            /* a frame of lldb or Rust, and the start of jcmd's JSON */
            {CLUE_PROOF,
             "^[>\\s*]*+frame #\\d++: 0x|^>*+ ++\\d++: ++(?:0x\\w++ - |[\\w<]\\S*::\\S*$)|"
             "^\\s*+\"threadDump\": \\{$"},
            /* the heading of a thread in Java or Python */
            {CLUE_PROOF, "^[>\\s]*+(?:\".*\" (?:.*\\b(?:prio|[Ii]d)=\\d|- Thread t@)|"
                         "#\\d+ \".*\"|Thread \\d+: \\(state = |"
                         "Current thread 0x\\w+:$|Thread (?:\\w+ )?\\((?:idle|active))"},
            /* what a process prints of itself, and so may follow a log's prefix */
            {CLUE_PROOF, "java\\.lang\\.Thread\\.State: |\" prio=\\d+ Id=|"
                         "goroutine (?:\\d+ [^\\[]*+\\[.*[\\]}]:(?:$|\\\\n)|profile: total)|"
                         " \\(most recent call first\\):$|Stack trace of thread \\d+:(?:$|#012)|"
                         "#012#\\d++ ++0x|\\.go:\\d++ \\+0x\\w++(?:\\\\n|#012)"},
            /* a local of "bt full", which would pass for a folded line */
            {CLUE_HINT, "^ {8,}\\w+ = "},
            {0},
        },
    .is_dense = true,
    .may_be_logged = true,
};

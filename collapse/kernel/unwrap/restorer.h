/*
 * Rewrites a line that logcat, JSON, `dmesg -H` or a web page has changed, so that the later steps
 * need to know only plain text:
 *
 *     {"_HOSTNAME":"app5","MESSAGE":"Call Trace:"}   becomes   app5 kernel: Call Trace:
 */
#pragma once

#include "common/base/pattern.h"

struct restorer {
    struct pattern *logcat;
    struct pattern *json_member;
    struct pattern *minute;
    struct pattern *web_escape;
    struct buffer last_minute; /* the last date that `dmesg -H` printed */
    struct buffer host; /* this and the next three are of the JSON record that is being read */
    struct buffer time;
    struct buffer caller;
    struct buffer message;
    struct buffer line; /* the result */
    struct buffer scratch;
};

void restorer_init(struct restorer *restorer);
void restorer_deinit(struct restorer *restorer);

/*
 * Points `line` to a rewritten copy if it needs one, which is valid until the next call. Returns
 * false for a journal entry of another program than the kernel.
 */
bool restorer_restore(struct restorer *restorer, struct str *line);

#include "collapse/perf/text/tool.h"

#include <sys/socket.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/io/process.h"

bool tool_start(struct tool *tool, const char *const *argv)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    tool->pid = process_start(argv, (struct streams){ends[1], ends[1], STREAM_NULL});
    close(ends[1]);
    if (tool->pid < 0)
        close(ends[0]);
    else if (!(tool->socket = fdopen(ends[0], "r")))
        out_of_memory();
    return tool->socket;
}

void tool_stop(struct tool *tool)
{
    if (!tool->socket)
        return;
    fclose(tool->socket);
    process_wait(tool->pid);
    free(tool->line);
    *tool = (struct tool){0};
}

bool tool_write(struct tool *tool, struct str text)
{
    return send(fileno(tool->socket), text.data, text.len, MSG_NOSIGNAL) == (ssize_t)text.len;
}

bool tool_read_line(struct tool *tool, struct str *line)
{
    ssize_t len = getline(&tool->line, &tool->line_capacity, tool->socket);
    *line = (struct str){tool->line, len > 0 ? (size_t)len : 0};
    return str_eat_suffix(line, STR("\n"));
}

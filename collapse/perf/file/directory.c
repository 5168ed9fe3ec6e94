#include "collapse/perf/file/directory.h"

#include <dirent.h>
#include <sys/stat.h>

static int is_part(const struct dirent *entry)
{
    struct str name = str_from(entry->d_name);
    return str_eat_prefix(&name, STR("data.")) && name.len && str_all(name, is_digit);
}

/* The folder that the path names or lies in, with a slash at its end. Empty for the working one. */
static void print_folder(struct buffer *folder, const char *path)
{
    struct stat info;
    buffer_set(folder, str_from(path));
    if (stat(path, &info) != 0 || !S_ISDIR(info.st_mode))
        folder->len -= str_basename(buffer_str(folder)).len;
    else if (str_last(buffer_str(folder)) != '/')
        buffer_add_byte(folder, '/');
}

static void list_parts(struct directory *directory)
{
    struct buffer path = {0};
    print_folder(&path, directory->source->name);
    size_t folder_size = path.len;
    struct dirent **entries = NULL;
    int count = scandir(path.len ? buffer_cstr(&path) : ".", &entries, is_part, versionsort);
    for (int i = 0; i < count; i++) {
        path.len = folder_size;
        buffer_add(&path, str_from(entries[i]->d_name));
        names_intern(&directory->paths, buffer_str(&path));
        free(entries[i]);
    }
    free(entries);
    buffer_deinit(&path);
}

static void advance(struct directory *directory, struct directory_part *part)
{
    part->has_head = stream_next(&part->stream, &part->head);
    if (part->has_head)
        part->time = record_peek_time(directory->metadata, &part->head.raw);
    else if (part->source.state != SOURCE_OK)
        source_report(directory->source, part->source.state, "%s",
                      buffer_cstr(&part->source.error));
}

void directory_open(struct directory *directory, struct source *source,
                    const struct metadata *metadata, struct blocks *blocks)
{
    *directory = (struct directory){source, metadata};
    if (source->written_at)
        list_parts(directory);
    size_t count = names_count(&directory->paths);
    if (!count)
        source_report(source, SOURCE_REFUSED,
                      "perf record --threads wrote this, and its samples into data.0 and so on; "
                      "name the folder that has them all");

    directory->parts = memory_new(count, sizeof *directory->parts);
    for (name_id i = 0; i < count; i++) {
        struct directory_part *part = &directory->parts[i];
        source_open(&part->source, names_text(&directory->paths, i).data, NULL);
        stream_init(&part->stream, &part->source, UNTIL_THE_END, blocks);
        advance(directory, part);
    }
}

void directory_close(struct directory *directory)
{
    for (size_t i = 0; i < names_count(&directory->paths); i++) {
        stream_deinit(&directory->parts[i].stream);
        source_close(&directory->parts[i].source);
    }
    free(directory->parts);
    names_deinit(&directory->paths);
}

bool directory_next(struct directory *directory, struct stored_record *record)
{
    if (directory->taken)
        advance(directory, directory->taken);
    struct directory_part *oldest = NULL;
    for (size_t i = 0; i < names_count(&directory->paths); i++) {
        struct directory_part *part = &directory->parts[i];
        if (part->has_head && (!oldest || part->time < oldest->time))
            oldest = part;
    }
    if (oldest)
        *record = oldest->head;
    directory->taken = oldest;
    return oldest;
}

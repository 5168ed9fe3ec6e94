/* Any bytes as XML text. What XML cannot hold, and what is not UTF-8, becomes U+FFFD. */
#pragma once

#include "common/base/buffer.h"

/* For character data and for attribute values in double quotes. */
void xml_add_text(struct buffer *out, struct str text);

/* Adds ` name="value"`. */
void xml_add_attribute(struct buffer *out, struct str name, struct str value);

/* Adds a comment. Two dashes in a row, which would end it, get a blank between them. */
void xml_add_comment(struct buffer *out, struct str text);

/* Adds a JSON string, quotes and all, as character data. */
void xml_add_json_string(struct buffer *out, struct str text);

/* TensorFlow's regular expressions, which are RE2's, as far as GLib reads them alike. */
#pragma once

#include "core/base/pv-error.h"

/* A new expression. Fails, and names the construct, on what the two would read differently. */
GRegex *pv_pattern_compile (const char *pattern, GError **error);

/* A new copy of @text with the first match or, if it @is_global, each one replaced by @rewrite. In that, "\1"
 * stands for the first group. */
GString *pv_pattern_replace (const GRegex *regex, const GString *text, const char *rewrite,
                             gboolean is_global, GError **error);

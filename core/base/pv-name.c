#include "core/base/pv-name.h"

#include <string.h>

gboolean
pv_name_is_in_scope (const char *name, const char *scope)
{
  gsize length = strlen (scope);

  return length == 0 || (strncmp (name, scope, length) == 0 && (name[length] == '\0' || name[length] == '/'));
}

/* Whether @text begins with "gradient_tape/", "gradients/" or a numbered one, such as "gradients_1/". */
static gboolean
starts_with_gradient_scope (const char *text)
{
  const char *number;

  if (g_str_has_prefix (text, "gradient_tape/") || g_str_has_prefix (text, "gradients/"))
    return TRUE;
  if (!g_str_has_prefix (text, "gradients_"))
    return FALSE;

  number = text + strlen ("gradients_");
  return number[strspn (number, G_CSET_DIGITS)] == '/';
}

gsize
pv_name_measure_gradient_scope (const char *name)
{
  for (const char *at = strstr (name, "gradient"); at; at = strstr (at + 1, "gradient"))
    {
      gboolean starts_scope = at == name || at[-1] == '/';

      if (starts_scope && starts_with_gradient_scope (at))
        return (gsize) (at - name) + strcspn (at, "/") + 1;
    }
  return 0;
}

#include "ui/window/pv-environment.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

extern char **environ;

G_LOCK_DEFINE_STATIC (editions);
static GSList *editions; /* of the environment; never freed, since any may still have a reader */

/* Stands in for the C library's in the whole process. Drivers such as PoCL set variables when a worker thread
 * wakes them, and before 2.41 glibc then frees the array that getenv() may be reading for a translation. */
int
setenv (const char *name, const char *value, int replace)
{
  if (name[0] == '\0' || strchr (name, '='))
    {
      errno = EINVAL;
      return -1;
    }

  G_LOCK (editions);
  editions = g_slist_prepend (editions, g_environ_setenv (g_get_environ (), name, value, replace));
  g_atomic_pointer_set (&environ, editions->data);
  G_UNLOCK (editions);
  return 0;
}

void
pv_environment_prepare (void)
{
  /* Nothing here is drawn with OpenGL, and merely probing for it doubles the time to start. */
  g_setenv ("GDK_GL", "disable", FALSE);
}

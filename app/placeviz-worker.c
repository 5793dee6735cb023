/* The process in which the window has its runs done, and its GPUs found. */
#include <stdlib.h>

#include "app/pv-app-locale.h"
#include "core/base/pv-error.h"
#include "core/worker/pv-channel.h"
#include "core/worker/pv-service.h"

int
main (void)
{
  g_autoptr (GError) error = NULL;

  pv_app_set_locale ();
  if (pv_service_run (PV_WORKER_SOCKET, &error))
    return EXIT_SUCCESS;
  g_printerr (_ ("placeviz-worker is only for the window of Placeviz to start: %s\n"), error->message);
  return EXIT_FAILURE;
}

/* The environment variables of a process with a window, which any of its threads may set. */
#pragma once

/* Before GTK starts. */
void pv_environment_prepare (void);

/* The environment variables of a process with a window, which any of its threads may set. */
#pragma once

/* Sets the variables that GTK reads when it starts. Call it before then. */
void pv_environment_prepare (void);

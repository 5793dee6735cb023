/* The scopes in the names of nodes. */
#pragma once

#include <glib.h>

/* The gradient of the node "a/b" lies under "gradients/a/b_grad". */
#define PV_GRADIENT_SUFFIX "_grad"

/* The length of the part of @name up to and with its scope of gradients and the slash; 0 if it lies in none.
 */
gsize pv_name_measure_gradient_scope (const char *name);

/* Whether @name is @scope or lies under it. Everything lies under "". */
gboolean pv_name_is_in_scope (const char *name, const char *scope);

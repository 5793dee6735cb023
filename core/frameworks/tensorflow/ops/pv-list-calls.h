/* What a run does for the ops on lists. A list only refers to its items, which stay on their devices. Each of
 * these is the PvRunFunc of the op that it is named after. */
#pragma once

#include "core/ops/pv-host-call.h"

gboolean pv_run_list_empty (const PvHostCall *call, GError **error);
gboolean pv_run_list_reserve (const PvHostCall *call, GError **error);
gboolean pv_run_list_from_tensor (const PvHostCall *call, GError **error);
gboolean pv_run_list_set_item (const PvHostCall *call, GError **error);
gboolean pv_run_list_push_back (const PvHostCall *call, GError **error);
gboolean pv_run_list_pop_back (const PvHostCall *call, GError **error);
gboolean pv_run_list_resize (const PvHostCall *call, GError **error);
gboolean pv_run_list_get_item (const PvHostCall *call, GError **error);
gboolean pv_run_list_stack (const PvHostCall *call, GError **error);
gboolean pv_run_list_gather (const PvHostCall *call, GError **error);
gboolean pv_run_list_length (const PvHostCall *call, GError **error);
gboolean pv_run_list_element_shape (const PvHostCall *call, GError **error);
gboolean pv_run_list_zeros_like (const PvHostCall *call, GError **error);
gboolean pv_run_list_add (const PvHostCall *call, GError **error);

/* An optional is a list of its values, or of none. */
gboolean pv_run_optional_from_value (const PvHostCall *call, GError **error);
gboolean pv_run_optional_get_value (const PvHostCall *call, GError **error);

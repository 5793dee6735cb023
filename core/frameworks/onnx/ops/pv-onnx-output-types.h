/* The types of a node's outputs, most of which a file does not declare. */
#pragma once

#include "core/frameworks/onnx/tables/pv-onnx-tables.h"

/* The type of the output at @port, which lasts as long as @node; "" if it is not known. @signature needs no
 * outputs, and has the results of the node's subgraphs after its own inputs. */
const char *pv_onnx_find_output_type (const PvNode *node, const PvOnnxSignature *signature, guint port);

#pragma once

#include "core/place/pv-placement.h"

/* Answers from the causes that pv_place() records. */
extern const PvExplainer pv_tf_explainer;

/* The strict guard that people put into their CI. */
#pragma once

#include "core/study/pv-study.h"

typedef enum
{
  PV_BREACH_UNPLACED,
  PV_BREACH_COPY_BUDGET,
  PV_BREACH_UNKNOWN_SIZE,
  PV_BREACH_STRAY_PIN,
  PV_BREACH_MEMORY,
  PV_BREACH_OFF_GPU,
  PV_N_BREACH_KINDS,
} PvBreachKind;

typedef struct
{
  PvBreachKind kind;
  guint node;    /* or PV_NONE */
  char *message; /* one line */
} PvBreach;

typedef struct
{
  gint64 max_copy_bytes;   /* in the step; PV_UNKNOWN for no budget */
  const PvStudy *baseline; /* or NULL */
} PvGuard;

/* Any thread. A new array of PvBreach that owns their messages: each cause for which @study does not pass. */
GArray *pv_guard_check (const PvGuard *self, const PvStudy *study);

/* A static key for programs, such as "copy_budget". */
const char *pv_breach_kind_get_key (PvBreachKind kind);

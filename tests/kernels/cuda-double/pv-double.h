/* A strict stand-in for the calls of cudart, cuBLAS and cuBLASLt that the CUDA plug-in makes. It is no GPU,
 * and is never installed. It has two cards, whose memory the host cannot touch, and its streams do nothing
 * until something waits for them. Kernels are the C11 build of the shared source, run thread by thread, or as
 * fibres where a block has barriers.
 *
 * The environment says what kind of computer it is, so that this holds for the command line too:
 *   PV_DOUBLE_OLD_CARD=0       that card has compute capability 6.1, for which the kernels are not built
 *   PV_DOUBLE_PEERS=apart      the cards cannot reach each other
 *   PV_DOUBLE_PEERS=damaging   they claim that they can, but the last byte of such a copy is lost
 *   PV_DOUBLE_QUIRK=NAME       lacks-epilogues, relu-drops-nans, forgets-the-bias or replays-nothing
 *   PV_DOUBLE_MISHAP=WHAT@WHEN a crash, kill, hang or loss of the card, at discovery or in the kernel so
 * named PV_DOUBLE_TRACE=1          each kernel and product is named on the standard error as it starts */
#pragma once

#include <cuda_runtime_api.h>
#include <glib.h>

#define PV_DOUBLE_N_CARDS 2
#define PV_DOUBLE_CARD_MEMORY ((gsize) 1 << 30)

/* Tests read and set this while no run is under way. Cards are numbered before CUDA_VISIBLE_DEVICES. */
typedef struct
{
  gboolean has_context[PV_DOUBLE_N_CARDS];
  gboolean yields[PV_DOUBLE_N_CARDS]; /* its waits do not spin */
  gsize allocated[PV_DOUBLE_N_CARDS];
  guint n_handles; /* streams, events, graphs, pinned blocks, and all that cuBLAS makes */
  guint n_allocations;
  guint n_pageable_copies;
  guint n_peer_copies;
  guint n_launches; /* of kernels and products, also within graphs */
  guint n_on_tensor_cores;
  guint n_graphs;
  guint n_graph_launches;
  guint n_launches_before_peer_access;

  /* The call of that number fails with this status, and does nothing. Calls that release are not counted. */
  guint n_calls;
  guint failing_call;
  cudaError_t failure;

  /* These put a fault into the caller, to show that it would be caught. */
  gboolean swaps_leading_dimensions;
  gboolean drops_waits;
  gboolean drops_barriers;
} PvDouble;

extern PvDouble pv_double;

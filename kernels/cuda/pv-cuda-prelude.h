/* Comes before the shared kernels, in place of GLib, whose headers nvcc cannot read before CUDA 13. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef int gboolean;
typedef int8_t gint8;
typedef uint8_t guint8;
typedef int16_t gint16;
typedef uint16_t guint16;
typedef int32_t gint32;
typedef unsigned int guint;
typedef uint32_t guint32;
typedef int64_t gint64;
typedef uint64_t guint64;
typedef size_t gsize;

#define MIN(a, b) ((a) < (b) ? (a) : (b))

#define G_PASTE_ARGS(a, b) a##b
#define G_PASTE(a, b) G_PASTE_ARGS (a, b)

/* clang-format off */
#define G_BEGIN_DECLS extern "C" {
#define G_END_DECLS }
/* clang-format on */

#define PV_INLINE static __device__ inline
#define PV_GLOBAL
#define PV_CONSTANT const
#define PV_LOCAL
#define PV_BARRIER() __syncthreads ()

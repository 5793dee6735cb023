/* Comes before the shared kernels, in place of GLib. */
#if !defined(PV_LACKS_DOUBLES) && defined(cl_khr_fp64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef int gboolean;
typedef char gint8;
typedef uchar guint8;
typedef short gint16;
typedef ushort guint16;
typedef int gint32;
typedef uint guint;
typedef uint guint32;
typedef long gint64;
typedef ulong guint64;
typedef size_t gsize;

#define MIN min

#define PV_GLOBAL __global
#define PV_CONSTANT __constant
#define PV_LOCAL __local
#define PV_BARRIER() barrier (CLK_LOCAL_MEM_FENCE)

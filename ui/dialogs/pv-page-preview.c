#include "ui/dialogs/pv-page-preview.h"

#include <math.h>

#include "ui/state/pv-signal.h"

#define CHECKER_SIZE 8
#define CHECKER_LIGHT 0.72
#define CHECKER_DARK 0.6

typedef struct
{
  PvExportRequest *request;
  PvSize room; /* in the pixels of the screen */

  /* The results. */
  cairo_surface_t *image;
  PvSize page_size;
  double name_size;
} Drawing;

struct _PvPagePreview
{
  GtkDrawingArea parent_instance;

  PvJob *job;
  PvSize size;
  cairo_surface_t *image;
  PvSize page_size;
  double name_size;
};

enum
{
  OUTDATED,
  DRAWN,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (PvPagePreview, pv_page_preview, GTK_TYPE_DRAWING_AREA)

static void
free_drawing (gpointer data)
{
  g_autofree Drawing *drawing = data;

  pv_export_request_free (drawing->request);
  g_clear_pointer (&drawing->image, cairo_surface_destroy);
}

static gboolean
draw_in_thread (gpointer data, PvProgressSink *progress, GError **error)
{
  Drawing *drawing = data;
  const PvPicture *picture = pv_export_request_prepare (drawing->request, progress->cancellable);
  g_auto (PvPage) page = pv_page_make (picture, &drawing->request->options.page);
  double scale = MIN (drawing->room.width / page.size.width, drawing->room.height / page.size.height);
  double zoom = page.panels[0].zoom;
  PvPainter painter;
  cairo_t *cr;

  drawing->page_size = page.size;
  if (zoom >= PV_MIN_ZOOM_FOR_NAMES)
    drawing->name_size = MAX (PV_MIN_NAME_PIXELS, zoom * pv_font_styles[PV_FONT_NAME].size);
  drawing->image = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, (int) ceil (scale * page.size.width),
                                               (int) ceil (scale * page.size.height));

  cr = cairo_create (drawing->image);
  painter = pv_painter_for_cairo (cr);
  cairo_scale (cr, scale, scale);

  /* Text that is a blur in the preview is not worth waiting for. */
  pv_page_paint (&page, &painter, scale < PV_MIN_ZOOM_FOR_NAMES ? scale : 1);
  cairo_destroy (cr);
  return TRUE;
}

static void
drawn_cb (gpointer preview, gpointer data, const GError *error)
{
  PvPagePreview *self = preview;
  Drawing *drawing = data;
  int factor = gtk_widget_get_scale_factor (preview);

  self->job = NULL;
  g_clear_pointer (&self->image, cairo_surface_destroy);
  self->image = g_steal_pointer (&drawing->image);
  self->page_size = drawing->page_size;
  self->name_size = drawing->name_size;
  cairo_surface_set_device_scale (self->image, factor, factor);
  gtk_widget_queue_draw (preview);
  g_signal_emit (self, signals[DRAWN], 0);
}

void
pv_page_preview_show (PvPagePreview *self, PvExportRequest *request)
{
  g_return_if_fail (PV_IS_PAGE_PREVIEW (self));

  static const PvJobKind kind = { .work = draw_in_thread, .done = drawn_cb, .free_data = free_drawing };
  int factor = gtk_widget_get_scale_factor (GTK_WIDGET (self));
  Drawing *drawing = g_new (Drawing, 1);

  *drawing = (Drawing){ .request = request,
                        .room = { .width = factor * MAX (self->size.width, 1),
                                  .height = factor * MAX (self->size.height, 1) } };
  pv_job_abandon (&self->job);
  self->job = pv_job_start (&kind, self, drawing);
}

PvSize
pv_page_preview_get_page_size (PvPagePreview *self)
{
  g_return_val_if_fail (PV_IS_PAGE_PREVIEW (self), (PvSize){ 0 });

  return self->page_size;
}

double
pv_page_preview_get_name_size (PvPagePreview *self)
{
  g_return_val_if_fail (PV_IS_PAGE_PREVIEW (self), 0);

  return self->name_size;
}

/* It shows through a transparent page. */
static void
draw_checkers (cairo_t *cr, int width, int height)
{
  cairo_set_source_rgb (cr, CHECKER_LIGHT, CHECKER_LIGHT, CHECKER_LIGHT);
  cairo_paint (cr);
  cairo_set_source_rgb (cr, CHECKER_DARK, CHECKER_DARK, CHECKER_DARK);
  for (int y = 0; y < height; y += CHECKER_SIZE)
    for (int x = y % (2 * CHECKER_SIZE); x < width; x += 2 * CHECKER_SIZE)
      cairo_rectangle (cr, x, y, CHECKER_SIZE, CHECKER_SIZE);
  cairo_fill (cr);
}

static gboolean
pv_page_preview_draw (GtkWidget *widget, cairo_t *cr)
{
  PvPagePreview *self = PV_PAGE_PREVIEW (widget);
  int width;
  int height;

  if (!self->image)
    return GDK_EVENT_STOP;

  width = cairo_image_surface_get_width (self->image) / gtk_widget_get_scale_factor (widget);
  height = cairo_image_surface_get_height (self->image) / gtk_widget_get_scale_factor (widget);
  cairo_translate (cr, floor ((self->size.width - width) / 2), floor ((self->size.height - height) / 2));
  cairo_rectangle (cr, 0, 0, width, height);
  cairo_clip (cr);
  draw_checkers (cr, width, height);
  cairo_set_source_surface (cr, self->image, 0, 0);
  cairo_paint (cr);
  return GDK_EVENT_STOP;
}

static void
pv_page_preview_size_allocate (GtkWidget *widget, GtkAllocation *allocation)
{
  PvPagePreview *self = PV_PAGE_PREVIEW (widget);

  GTK_WIDGET_CLASS (pv_page_preview_parent_class)->size_allocate (widget, allocation);
  if (allocation->width == self->size.width && allocation->height == self->size.height)
    return;
  self->size = (PvSize){ .width = allocation->width, .height = allocation->height };
  g_signal_emit (self, signals[OUTDATED], 0);
}

static void
pv_page_preview_dispose (GObject *object)
{
  PvPagePreview *self = PV_PAGE_PREVIEW (object);

  pv_job_abandon (&self->job);
  g_clear_pointer (&self->image, cairo_surface_destroy);
  G_OBJECT_CLASS (pv_page_preview_parent_class)->dispose (object);
}

static void
pv_page_preview_class_init (PvPagePreviewClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = pv_page_preview_dispose;
  GTK_WIDGET_CLASS (klass)->draw = pv_page_preview_draw;
  GTK_WIDGET_CLASS (klass)->size_allocate = pv_page_preview_size_allocate;
  signals[OUTDATED] = pv_signal_new (klass, "outdated", G_TYPE_NONE);
  signals[DRAWN] = pv_signal_new (klass, "drawn", G_TYPE_NONE);
}

static void
pv_page_preview_init (PvPagePreview *self)
{
  atk_object_set_name (gtk_widget_get_accessible (GTK_WIDGET (self)), _ ("Preview"));
}

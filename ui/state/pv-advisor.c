#include "ui/state/pv-advisor.h"

#include "ui/state/pv-job.h"
#include "ui/state/pv-signal.h"

/* A question, and later its answer. */
typedef struct
{
  PvStudy *study;
  const PvCopy *copy; /* NULL for the findings */
  GPtrArray *findings;
  PvMove *moves[PV_N_COPY_ENDS];
} Advice;

struct _PvAdvisor
{
  GObject parent_instance;

  PvJob *job;
  Advice *findings;
  Advice *moves;
};

static guint advised_signal;

G_DEFINE_FINAL_TYPE (PvAdvisor, pv_advisor, G_TYPE_OBJECT)

static void
clear_advice (gpointer data)
{
  Advice *advice = data;

  g_clear_pointer (&advice->findings, g_ptr_array_unref);
  for (PvCopyEnd end = 0; end < PV_N_COPY_ENDS; end++)
    g_clear_pointer (&advice->moves[end], pv_move_free);
  pv_study_unref (advice->study);
}

static void
release_advice (gpointer advice)
{
  g_rc_box_release_full (advice, clear_advice);
}

/* Moving a box makes a new study, which calls for the same advice. */
static gboolean
answers (const Advice *advice, const PvStudy *study, const PvCopy *copy)
{
  return advice && advice->copy == copy && advice->study->copies == study->copies
         && advice->study->measurements == study->measurements;
}

static gboolean
advise_in_thread (gpointer data, PvProgressSink *progress, GError **error)
{
  Advice *advice = data;

  if (!advice->copy)
    advice->findings = pv_list_findings (advice->study, progress->cancellable);
  for (PvCopyEnd end = 0; advice->copy && end < PV_N_COPY_ENDS; end++)
    advice->moves[end] = pv_move_new_for_copy (advice->study, advice->copy, end);
  return TRUE;
}

static void
advised_cb (gpointer advisor, gpointer data, const GError *error)
{
  PvAdvisor *self = advisor;
  Advice *advice = data;
  Advice **slot = advice->copy ? &self->moves : &self->findings;

  self->job = NULL;
  g_clear_pointer (slot, release_advice);
  *slot = g_rc_box_acquire (advice);
  g_signal_emit (self, advised_signal, 0);
}

static void
ask (PvAdvisor *self, PvStudy *study, const PvCopy *copy)
{
  static const PvJobKind kind = { .work = advise_in_thread, .done = advised_cb, .free_data = release_advice };
  Advice *advice;

  if (self->job && answers (pv_job_get_data (self->job), study, copy))
    return;

  pv_job_abandon (&self->job);
  advice = g_rc_box_new0 (Advice);
  advice->study = pv_study_ref (study);
  advice->copy = copy;
  self->job = pv_job_start (&kind, self, advice);
}

const GPtrArray *
pv_advisor_get_findings (PvAdvisor *self, PvStudy *study)
{
  g_return_val_if_fail (PV_IS_ADVISOR (self), NULL);

  if (answers (self->findings, study, NULL))
    return self->findings->findings;
  ask (self, study, NULL);
  return NULL;
}

PvMove *const *
pv_advisor_get_moves (PvAdvisor *self, PvStudy *study, const PvCopy *copy)
{
  g_return_val_if_fail (PV_IS_ADVISOR (self), NULL);
  g_return_val_if_fail (copy != NULL, NULL);

  if (answers (self->moves, study, copy))
    return self->moves->moves;
  ask (self, study, copy);
  return NULL;
}

void
pv_advisor_stop (PvAdvisor *self)
{
  g_return_if_fail (PV_IS_ADVISOR (self));

  pv_job_abandon (&self->job);
}

static void
pv_advisor_finalize (GObject *object)
{
  PvAdvisor *self = PV_ADVISOR (object);

  g_clear_pointer (&self->findings, release_advice);
  g_clear_pointer (&self->moves, release_advice);
  G_OBJECT_CLASS (pv_advisor_parent_class)->finalize (object);
}

static void
pv_advisor_class_init (PvAdvisorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = pv_advisor_finalize;
  advised_signal = pv_signal_new (klass, "advised", G_TYPE_NONE);
}

static void
pv_advisor_init (PvAdvisor *self)
{
}

PvAdvisor *
pv_advisor_new (void)
{
  return g_object_new (PV_TYPE_ADVISOR, NULL);
}

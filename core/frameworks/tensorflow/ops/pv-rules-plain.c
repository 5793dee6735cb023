/* The shapes of the ops that we do not run and whose output is like an input, or a scalar, or spelled out. */
#include "core/frameworks/tensorflow/ops/pv-tf-ops.h"
#include "core/ops/pv-ops-shared.h"

/* The condition may be a scalar, or a vector that picks whole rows. */
static gboolean
infer_select (const PvOpContext *context, GError **error)
{
  PvOpContext branches = *context;

  branches.in++;
  branches.n_in--;
  return pv_op_context_merge_inputs (&branches, &context->out[0].shape, error);
}

static gboolean
infer_ensured (const PvOpContext *context, GError **error)
{
  PvShape wanted = pv_value_get_shape (pv_node_get_attr (context->node, "shape"), 0);

  context->out[0] = *context->in[0];
  return pv_shape_merge (&context->out[0].shape, &wanted)
         || pv_op_context_fail (context, error, _ ("its input, of shape %s, does not suit its shape %s"),
                                PV_SHAPE_TEXT (&context->in[0]->shape), PV_SHAPE_TEXT (&wanted));
}

static gboolean
infer_host_const (const PvOpContext *context, GError **error)
{
  return pv_tf_find_op ("Const")->infer (context, error);
}

static gboolean
infer_vectors (const PvOpContext *context, GError **error)
{
  for (guint i = 0; i < context->n_out; i++)
    context->out[i].shape = (PvShape){ .rank = 1, .dim = { PV_UNKNOWN } };
  return TRUE;
}

static gboolean
infer_linspace (const PvOpContext *context, GError **error)
{
  context->out[0].shape = (PvShape){ .rank = 1, .dim = { pv_tensor_info_get_size (context->in[2], 0) } };
  return TRUE;
}

static gboolean
infer_multinomial (const PvOpContext *context, GError **error)
{
  context->out[0].shape = (PvShape){ .rank = 2,
                                     .dim = { pv_shape_get_dim (&context->in[0]->shape, 0),
                                              pv_tensor_info_get_size (context->in[1], 0) } };
  return TRUE;
}

static gboolean
infer_key_and_counter (const PvOpContext *context, GError **error)
{
  context->out[0].shape = (PvShape){ .rank = 1, .dim = { 1 } };
  context->out[1].shape = (PvShape){ .rank = 1, .dim = { 2 } };
  return TRUE;
}

const PvOp pv_plain_rules[] = {
  { .name =
        "BesselI0 BesselI0e BesselI1 BesselI1e Cross MatrixExponential PopulationCount ScatterNdNonAliasingAdd UnicodeScript "
        "Acos Acosh Angle Asin Asinh Atan Atanh Ceil ComplexAbs Conj Cos Cosh Digamma Elu Erfinv Expm1 Imag Inv Invert "
        "IsFinite IsInf IsNan Lgamma Log1p LogSoftmax LogicalNot Ndtri Real Reciprocal Rint Round Selu Sign Sin Sinh "
        "Softplus Softsign Tan BiasAddV1 Bucketize ClipByValue Cumprod Cumsum CumulativeLogsumexp Dequantize "
        "FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel QuantizeAndDequantizeV2 "
        "QuantizeAndDequantizeV3 QuantizeAndDequantizeV4 FFT FFT2D FFT3D IFFT IFFT2D IFFT3D Cholesky MatrixBandPart "
        "MatrixInverse MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3 InplaceAdd InplaceSub InplaceUpdate Reverse "
        "ReverseSequence ReverseV2 Roll RandomShuffle StatelessShuffle TensorScatterAdd TensorScatterMax "
        "TensorScatterMin TensorScatterSub TensorScatterUpdate TensorStridedSliceUpdate DataFormatDimMap "
        "DataFormatVecPermute NcclAllReduce NcclBroadcast NcclReduce CollectiveReduce CollectiveReduceV2 CrossReplicaSum",
    .infer = pv_infer_same },
  { .name =
        "CheckNumerics CheckNumericsV2 DebugGradientIdentity DebugIdentity DebugIdentityV2 DeepCopy GuaranteeConst "
        "PreventGradient Print Snapshot XlaSharding",
    .infer = pv_infer_forwarded },
  { .name =
        "ApproximateEqual Atan2 Betainc BitwiseAnd BitwiseOr BitwiseXor Complex DivNoNan Equal Greater GreaterEqual "
        "Igamma Igammac LeftShift Less LessEqual LogicalAnd LogicalOr Mod MulNoNan NextAfter NotEqual Polygamma "
        "RightShift SelectV2 TruncateDiv TruncateMod Xdivy Xlog1py Xlogy Zeta",
    .infer = pv_infer_broadcast },
  { .name = "LowerBound UpperBound", .infer = pv_infer_like, .input = 1 },
  { .name = "Select", .infer = infer_select },
  { .name = "AccumulateNV2", .infer = pv_infer_merged },
  { .name = "EnsureShape", .infer = infer_ensured },
  { .name = "HostConst", .infer = infer_host_const },
  { .name = "All Any EuclideanNorm ReduceJoin", .infer = pv_infer_reduction, .attrs = pv_reduction_attrs },
  { .name = "L2Loss Timestamp ToBool StatelessRandomGetAlg", .infer = pv_infer_scalars },
  { .name = "PlaceholderV2 ImmutableConst FakeParam InfeedDequeue OutfeedDequeue ParallelConcat",
    .infer = pv_infer_declared },
  { .name =
        "Empty ParameterizedTruncatedNormal RandomStandardNormal RandomUniformInt TruncatedNormal "
        "StatelessRandomGammaV2 StatelessRandomGammaV3 StatelessRandomBinomial StatelessRandomPoisson StatelessRandomNormal StatelessRandomNormalV2 StatelessRandomUniform "
        "StatelessRandomUniformFullInt StatelessRandomUniformFullIntV2 StatelessRandomUniformInt "
        "StatelessRandomUniformIntV2 StatelessRandomUniformV2 StatelessTruncatedNormal StatelessTruncatedNormalV2",
    .infer = pv_infer_spelled,
    .input = 0 },
  { .name = "SparseToDense", .infer = pv_infer_spelled, .input = 1 },
  { .name =
        "ScatterNd StatefulStandardNormalV2 StatefulTruncatedNormal StatefulUniform StatefulUniformFullInt StatefulUniformInt",
    .infer = pv_infer_spelled,
    .input = 2 },
  { .name =
        "Bincount ListDiff MatchingFiles NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionWithOverlaps",
    .infer = infer_vectors },
  { .name = "LinSpace", .infer = infer_linspace },
  { .name = "Multinomial StatelessMultinomial", .infer = infer_multinomial },
  { .name = "StatelessRandomGetKeyCounter", .infer = infer_key_and_counter },
  { 0 },
};

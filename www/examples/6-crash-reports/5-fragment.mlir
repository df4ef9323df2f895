//! title: A fragment of a MAX graph
//! flags: --fragment
//! shows: Tensors: !mo.tensor<[4, 3], f32>
// Bug reports often quote a few ops with no function around them. With --fragment
// the undefined values are the arguments and the unused ones are the results.
%pair = "rmo.concat"(%top, %bottom) {axis = 0 : i64, outputParamDecls = #kgen<param.decls[]>}
    : (!mo.tensor<[1, 3], f32>, !mo.tensor<[1, 3], f32>) -> !mo.tensor<[2, 3], f32>
%four = "rmo.concat"(%pair, %pair) {axis = 0 : i64, outputParamDecls = #kgen<param.decls[]>}
    : (!mo.tensor<[2, 3], f32>, !mo.tensor<[2, 3], f32>) -> !mo.tensor<[4, 3], f32>

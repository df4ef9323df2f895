//! title: A pass that changes the answer
//! flags: --cse --one-shot-bufferize --canonicalize
//! pad: {"check": true, "diff": true, "stop": 2}
//! shows: Stops: changes the result
// "writable" lets bufferization update %scores in place, yet the last load wants the
// old value. Press "Show me" or Reduce, or delete the word and the results agree.
func.func @main(%scores: memref<4xi32>, %bonus: i32) -> i32 {
  %first = arith.constant 0 : index
  %table = bufferization.to_tensor %scores restrict writable : memref<4xi32> to tensor<4xi32>
  %score = tensor.extract %table[%first] : tensor<4xi32>
  %raised = arith.addi %score, %bonus : i32
  %updated = tensor.insert %raised into %table[%first] : tensor<4xi32>
  %at = arith.index_cast %bonus : i32 to index
  %last = arith.constant 3 : index
  %wrapped = arith.andi %at, %last : index
  %new = tensor.extract %updated[%wrapped] : tensor<4xi32>
  %old = memref.load %scores[%first] : memref<4xi32>
  %gain = arith.subi %new, %old : i32
  return %gain : i32
}

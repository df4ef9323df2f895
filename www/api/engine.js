export class IrpadError{}; export function createEngine(){}

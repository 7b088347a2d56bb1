//! What the worker's script does for this module. Each function is described in `assets/worker/host.js`.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "#host")]
extern "C" {
    pub fn now() -> f64;
    pub fn send(event: &str);
    #[wasm_bindgen(js_name = noteAPanic)]
    pub fn note_a_panic(message: &str);

    #[wasm_bindgen(js_name = fileNames)]
    pub fn file_names() -> Vec<String>;
    #[wasm_bindgen(js_name = readFile)]
    pub fn read_file(name: &str) -> Option<Vec<u8>>;
    #[wasm_bindgen(js_name = writeFile)]
    pub fn write_file(name: &str, bytes: &[u8]);

    #[wasm_bindgen(js_name = loadPolicy)]
    pub fn load_policy(key: &str) -> Option<Vec<u8>>;
    #[wasm_bindgen(js_name = storePolicy)]
    pub fn store_policy(key: &str, bytes: &[u8]);

    #[wasm_bindgen(suspending)]
    pub fn pause() -> bool;
    #[wasm_bindgen(suspending)]
    pub fn broadcast(message: &[u8]) -> bool;
    #[wasm_bindgen(js_name = hasAMessage)]
    pub fn has_a_message() -> bool;
    #[wasm_bindgen(js_name = takeMessage)]
    pub fn take_message(rank: usize) -> Vec<u8>;

    #[wasm_bindgen(js_name = callBack)]
    pub fn call_back(work: &mut dyn FnMut());

    pub type GameModule;
    #[wasm_bindgen(catch, js_name = compileAGame)]
    pub fn compile_a_game(wasm: &[u8]) -> Result<GameModule, wasm_bindgen::JsValue>;

    pub type GameInstance;
    #[wasm_bindgen(catch, constructor)]
    pub fn new(module: &GameModule, memory: &str, entry: &str) -> Result<GameInstance, wasm_bindgen::JsValue>;
    #[wasm_bindgen(method)]
    pub fn read(this: &GameInstance, from: usize, to: *mut u8, length: usize);
    #[wasm_bindgen(method)]
    pub fn write(this: &GameInstance, to: usize, from: *const u8, length: usize);
    #[wasm_bindgen(method)]
    pub fn call(this: &GameInstance, argument: i32, copies: *mut usize) -> bool;
}

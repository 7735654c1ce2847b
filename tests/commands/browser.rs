//! Headless Chromium, driven through the DevTools protocol on a pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Chromium reads descriptor 3 and writes 4. Its sandbox does not start for root, and the pages are our own.
const START: &str = "exec chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage \
                     --disable-background-networking --disable-component-update --no-first-run \
                     --remote-debugging-pipe --user-data-dir=\"$0\" 3<&0 4>&1 </dev/null >/dev/null 2>&1";

/// The protocol's error for a call that its page did not outlive.
const PAGE_GONE: i32 = -32000;

pub(crate) struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    events: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    pub(crate) fn start() -> Browser {
        let profile = TempDir::new().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", START]).arg(profile.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Browser { process, replies, session: None, events: Vec::new(), _profile: profile };
        browser.call(
            "Browser.grantPermissions",
            json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}),
        );
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached =
            browser.call("Target.attachToTarget", json!({"targetId": tab["targetId"], "flatten": true}));
        browser.session = Some(attached["sessionId"].clone());
        for method in ["Page.enable", "Runtime.enable", "Network.enable"] {
            browser.call(method, json!({}));
        }
        browser.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        browser
    }

    pub(crate) fn open(&mut self, page: &Path) {
        let path: String = page.as_os_str().as_bytes().iter().map(|byte| format!("%{byte:02X}")).collect();
        self.load(|browser| {
            browser.call("Page.navigate", json!({"url": format!("file://{}", path.replace("%2F", "/"))}));
        });
    }

    /// Runs a script that leads to another page.
    pub(crate) fn follow(&mut self, script: &str) {
        self.load(|browser| {
            let reply = browser.exchange("Runtime.evaluate", evaluation(script));
            // The page may be gone before it has answered.
            assert!(reply["error"].is_null() || reply["error"]["code"] == PAGE_GONE, "{script}: {reply:#}");
            assert!(reply["result"]["exceptionDetails"].is_null(), "{script}: {reply:#}");
        });
    }

    /// `$` and `$$` select as in the browser's console.
    pub(crate) fn eval(&mut self, script: &str) -> Value {
        let reply = self.call("Runtime.evaluate", evaluation(script));
        assert!(reply["exceptionDetails"].is_null(), "{script}: {reply:#}");
        reply["result"]["value"].clone()
    }

    pub(crate) fn set_screen(&mut self, width: u32, colours: &str) {
        let metrics = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
        self.call(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": colours}]}),
        );
    }

    /// Scripts that threw, files that did not load, and requests for anything but a file.
    pub(crate) fn mishaps(&self) -> Vec<&Value> {
        let is_mishap = |event: &&Value| match event["method"].as_str() {
            Some("Runtime.exceptionThrown" | "Network.loadingFailed") => true,
            Some("Network.requestWillBeSent") => {
                let address = event["params"]["request"]["url"].as_str().unwrap();
                !address.starts_with("file:") && !address.starts_with("data:")
            }
            _ => false,
        };
        self.events.iter().filter(is_mishap).collect()
    }

    fn load(&mut self, leave: impl FnOnce(&mut Browser)) {
        let earlier = self.events.len();
        leave(self);
        // A page that Back takes from the cache is not loaded again.
        let has_arrived = |event: &Value| {
            event["method"] == "Page.loadEventFired" || event["params"]["type"] == "BackForwardCacheRestore"
        };
        while !self.events[earlier..].iter().any(has_arrived) {
            let event = self.receive();
            self.events.push(event);
        }
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.exchange(method, params);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    /// One call is open at a time, so all have one id.
    fn exchange(&mut self, method: &str, params: Value) -> Value {
        let mut request = json!({"id": 1, "method": method, "params": params});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        write!(self.process.stdin.as_ref().unwrap(), "{request}\0")
            .expect("chromium runs; see scripts/setup");
        loop {
            let message = self.receive();
            if message["id"] == 1 {
                return message;
            }
            self.events.push(message);
        }
    }

    fn receive(&mut self) -> Value {
        let mut message = Vec::new();
        self.replies.read_until(0, &mut message).unwrap();
        assert_eq!(message.pop(), Some(0), "chromium is missing or has died; see scripts/setup");
        serde_json::from_slice(&message).unwrap()
    }
}

fn evaluation(script: &str) -> Value {
    json!({
        "expression": script, "includeCommandLineAPI": true, "returnByValue": true, "awaitPromise": true,
        "userGesture": true,
    })
}

impl Drop for Browser {
    /// It exits when its pipe closes, which `wait` does first.
    fn drop(&mut self) {
        self.process.wait().ok();
    }
}

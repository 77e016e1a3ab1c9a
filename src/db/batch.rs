//! Lets requests that arrive together share one statement, and one commit.

use std::time::Duration;

use tokio::sync::{mpsc, oneshot};

use crate::error::{Error, Result};

const LARGEST_BATCH: usize = 256;
/// Every request waits on a batch first, so this is how soon a database that hangs is reported.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

pub struct Batcher<Input, Output> {
    queue: mpsc::Sender<(Input, oneshot::Sender<Output>)>,
}

impl<Input, Output> Clone for Batcher<Input, Output> {
    fn clone(&self) -> Self {
        Self {
            queue: self.queue.clone(),
        }
    }
}

impl<Input: Send + 'static, Output: Send + 'static> Batcher<Input, Output> {
    /// `work` gives one output for each input. A batch starts only after its inputs were submitted,
    /// so it never answers with older data than a statement of its own would.
    pub fn spawn<Work>(work: impl Fn(Vec<Input>) -> Work + Send + 'static) -> Self
    where
        Work: Future<Output = Result<Vec<Output>>> + Send,
    {
        let (queue, mut waiting) =
            mpsc::channel::<(Input, oneshot::Sender<Output>)>(4 * LARGEST_BATCH);
        tokio::spawn(async move {
            let mut batch = Vec::new();
            while waiting.recv_many(&mut batch, LARGEST_BATCH).await > 0 {
                let (inputs, replies): (Vec<_>, Vec<_>) = batch.drain(..).unzip();
                let outputs = tokio::time::timeout(LONGEST_WAIT, work(inputs)).await;
                match outputs.unwrap_or(Err(Error::Busy("it took too long"))) {
                    Ok(outputs) => replies
                        .into_iter()
                        .zip(outputs)
                        .for_each(|(reply, output)| _ = reply.send(output)),
                    Err(error) => tracing::error!(%error, "a batch of statements failed"),
                }
            }
        });
        Self { queue }
    }

    pub async fn submit(&self, input: Input) -> Result<Output> {
        let (reply, output) = oneshot::channel();
        let answer = async {
            self.queue.send((input, reply)).await.ok()?;
            output.await.ok()
        };
        let answer = tokio::time::timeout(LONGEST_WAIT, answer)
            .await
            .ok()
            .flatten();
        answer.ok_or_else(|| {
            Error::Unavailable(
                "the database is out of reach, or cannot write; try again shortly".into(),
            )
        })
    }
}

//! Lets requests that arrive together share one statement, and one commit.

use tokio::sync::{mpsc, oneshot};

use crate::error::{Error, Result};

const LARGEST_BATCH: usize = 256;

pub struct Batcher<Input, Output> {
    queue: mpsc::Sender<(Input, oneshot::Sender<Output>)>,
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
                match work(inputs).await {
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
        // If the queue is closed, the reply is dropped with it and the wait below fails.
        let _ = self.queue.send((input, reply)).await;
        output.await.map_err(|_| {
            Error::Unavailable("the database is out of reach; try again shortly".into())
        })
    }
}

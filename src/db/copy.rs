//! Rows in Postgres's binary COPY format.

use sqlx::encode::IsNull;
use sqlx::postgres::PgArgumentBuffer;
use sqlx::{Encode, PgConnection, Postgres};
use tokio::sync::mpsc;

use crate::error::Result;

const SIGNATURE_AND_FLAGS: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const BYTES_PER_MESSAGE: usize = 256 << 10;
const END: &[u8] = b"\xff\xff";

#[derive(Default)]
pub struct CopyRows(PgArgumentBuffer);

impl CopyRows {
    pub fn row(&mut self, columns: i16) -> &mut Self {
        self.0.extend(columns.to_be_bytes());
        self
    }

    pub fn value<'q>(&mut self, value: impl Encode<'q, Postgres>) -> &mut Self {
        let start = self.0.len();
        self.0.extend([0; 4]);
        let length = match value
            .encode(&mut self.0)
            .expect("plain values always encode")
        {
            IsNull::Yes => -1,
            IsNull::No => (self.0.len() - start - 4) as i32,
        };
        self.0[start..start + 4].copy_from_slice(&length.to_be_bytes());
        self
    }

    pub async fn copy_once(self, connection: &mut PgConnection, statement: &str) -> Result<()> {
        let (sender, batches) = mpsc::channel(1);
        let _ = sender.try_send(self);
        drop(sender);
        Self::copy_from(connection, statement, batches).await
    }

    /// Runs `statement`, a `COPY … FROM STDIN (FORMAT binary)`, until the channel closes.
    pub async fn copy_from(
        connection: &mut PgConnection,
        statement: &str,
        mut batches: mpsc::Receiver<Self>,
    ) -> Result<()> {
        let mut copy = connection.copy_in_raw(statement).await?;
        copy.send(SIGNATURE_AND_FLAGS).await?;
        while let Some(rows) = batches.recv().await {
            for part in rows.0.chunks(BYTES_PER_MESSAGE) {
                copy.send(part).await?;
            }
        }
        copy.send(END).await?;
        copy.finish().await?;
        Ok(())
    }
}

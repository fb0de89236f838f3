fn main() -> cltensor::Result<()> {
    cltensor::List::<u8>::new(4)?.count_mut().fill(9)
}
